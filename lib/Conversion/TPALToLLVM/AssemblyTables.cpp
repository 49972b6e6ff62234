//===- AssemblyTables.cpp - Numbers for registers and labels --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AssemblyTables.h"

using namespace mlir;
using namespace mlir::tpal;

AssemblyTables::AssemblyTables(AsmProgramOp program)
    : labels(program), blocks(program.getOps<AsmBlockOp>()) {
  auto note = [&](Attribute operand) {
    auto name = dyn_cast_if_present<StringAttr>(operand);
    if (name && registerNumbers.try_emplace(name).second)
      registers.push_back(name);
  };
  for (auto [index, block] : llvm::enumerate(blocks)) {
    blockNumbers[block] = index + 1;
    for (ArrayAttr map : {block.getSourcesAttr(), block.getDestinationsAttr()})
      if (map)
        llvm::for_each(map, note);
    for (Operation &instruction : *block.getBody()) {
      note(getAsmDestination(&instruction));
      for (AsmRead read : getAsmReads(&instruction))
        note(read.operand);
    }
  }
  llvm::sort(registers, [](StringAttr lhs, StringAttr rhs) {
    return lhs.getValue() < rhs.getValue();
  });
  for (auto [number, name] : llvm::enumerate(registers))
    registerNumbers[name] = number;
}

std::string AssemblyTables::listRegisters() const {
  std::string list;
  for (StringAttr name : registers)
    list += name.str() + ' ';
  return list;
}

std::string AssemblyTables::listLabels() const {
  std::string list;
  for (AsmBlockOp block : blocks)
    list += block.getSymName().str() + ' ';
  return list;
}

SmallVector<int64_t> AssemblyTables::listTargets() const {
  SmallVector<int64_t> table(blocks.size() + 1);
  for (AsmBlockOp block : blocks) {
    if (!block.getCombiner())
      continue;
    table[getNumber(block)] = table.size();
    table.push_back(getNumber(lookup(block.getCombinerAttr())));
    table.push_back(block.getSourcesAttr().size());
    for (auto [source, destination] :
         llvm::zip_equal(block.getSourcesAttr(), block.getDestinationsAttr()))
      table.append({getNumber(cast<StringAttr>(source)),
                    getNumber(cast<StringAttr>(destination))});
  }
  return table;
}
