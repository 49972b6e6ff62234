//===- AssemblyFlow.h - Control flow in assembly ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_CONVERSION_TPALTOLLVM_ASSEMBLYFLOW_H
#define TPAL_LIB_CONVERSION_TPALTOLLVM_ASSEMBLYFLOW_H

#include "AssemblyTables.h"
#include "tpal/assembly.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::tpal {

/// The kinds that some registers may hold. The others may hold any.
class RegisterKinds {
public:
  AsmKinds get(StringAttr name) const {
    const auto *entry = kinds.find(name);
    return entry == kinds.end() ? AsmKinds{TPAL_ASM_ANY_KIND} : entry->second;
  }
  void set(StringAttr name, AsmKinds value) { kinds[name] = value; }

  /// Rules out the kinds that are not `allowed`. Returns whether any was.
  bool narrow(StringAttr name, AsmKinds allowed) {
    AsmKinds before = get(name);
    if ((before & allowed) != before)
      set(name, before & allowed);
    return (before & allowed) != before;
  }

  bool implies(const RegisterKinds &other) const {
    return llvm::all_of(other, [&](auto entry) {
      return (get(entry.first) & ~entry.second) == 0;
    });
  }

  using Map = llvm::SmallMapVector<StringAttr, AsmKinds, 8>;
  Map::const_iterator begin() const { return kinds.begin(); }
  Map::const_iterator end() const { return kinds.end(); }

private:
  Map kinds;
};

/// Blocks that can all reach each other by jumps to literal labels.
struct AssemblyLoop {
  SmallVector<AsmBlockOp> blocks;
  /// The registers that they use, and those that they write.
  SetVector<StringAttr> registers, written;
};

/// The blocks that share a function. LLVM's time for one grows with the square
/// of its size.
struct AssemblyPage {
  SmallVector<AsmBlockOp> blocks;
  /// Where the runtime, a jump to a register or another page may arrive.
  SetVector<AsmBlockOp> entries;
};

/// What the translation of a program needs to know of its control flow.
class AssemblyFlow {
public:
  struct Facts {
    const AssemblyLoop *loop = nullptr;
    unsigned page = 0;
    /// With these on entry, a task needs no checks until it leaves the loop.
    RegisterKinds needs;
    /// Every cycle within a loop has such a block.
    bool isHeader = false;
    /// Every cycle that another task's `halt` may have to stop has either a
    /// promotion point or such a block.
    bool looksForHalt = false;
  };

  AssemblyFlow(const AssemblyTables &tables, bool isSerial);

  const Facts &get(AsmBlockOp block) const {
    return facts[tables.getNumber(block) - 1];
  }

  ArrayRef<AssemblyPage> getPages() const { return pages; }

private:
  Facts &edit(AsmBlockOp block) { return facts[tables.getNumber(block) - 1]; }

  void findEntries();
  void findLoops();
  void findNeeds(const AssemblyLoop &loop);
  void findHaltTests();
  void fillPages();

  const AssemblyTables &tables;
  std::vector<Facts> facts;
  std::vector<AssemblyLoop> loops;
  std::vector<AssemblyPage> pages;
  /// The blocks at which the runtime, or a jump to a register, may arrive.
  SetVector<AsmBlockOp> entries;
};

} // namespace mlir::tpal

#endif // TPAL_LIB_CONVERSION_TPALTOLLVM_ASSEMBLYFLOW_H
