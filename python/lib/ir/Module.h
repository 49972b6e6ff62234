//===- Module.h - IR that is safe to hand to Python -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A module frees nothing until it is freed itself, and each handle keeps its
// module alive, so no handle dangles. Whatever needs valid IR, or changes it,
// works on a verified copy.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_IR_MODULE_H
#define TPAL_PYTHON_IR_MODULE_H

#include "Context.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

#include <memory>

namespace mlir::tpal::python::ir {

/// What it takes to make an operation.
struct OperationRequest {
  std::string name;
  /// One group for each of the op's operand segments, if it has them.
  std::vector<std::vector<Value>> operands;
  /// Inferred if absent.
  std::optional<std::vector<Type>> results;
  NamedAttrList attributes;
  /// Loose blocks, for each region.
  std::vector<std::vector<Block *>> regions;
  std::vector<Block *> successors;
};

/// A module under construction. Its methods throw a Failure on misuse, and then
/// change nothing. Their arguments must belong to this module.
class Module : public std::enable_shared_from_this<Module> {
public:
  explicit Module(Location location);
  /// Parses and verifies text or bytecode.
  Module(StringRef source, StringRef fileName);
  /// Runs a pass pipeline on a copy of `input`.
  Module(const Module &input, StringRef pipeline);
  ~Module();

  ModuleOp getRoot() const { return *root; }
  /// Returns the warnings and remarks from making this module.
  const std::vector<Message> &getMessages() const { return messages; }

  /// Returns a new block that is in no operation yet.
  Block *createLooseBlock();
  /// Moves a loose block to the end of a region.
  void attach(Block *block, Region &region);
  Operation *create(OperationRequest request, Location location, Block *block,
                    Block::iterator point);
  /// Makes an op from its custom syntax, in which %0, %1... are `operands`.
  Operation *createFromText(StringRef text, ArrayRef<Value> operands,
                            Location location, Block *block,
                            Block::iterator point);
  void erase(Operation *op);

  OwningOpRef<ModuleOp> getVerifiedCopy() const;
  /// Falls back on the generic form if the module is not valid.
  std::string print(bool withLocations) const;
  std::string getBytecode() const;

private:
  void checkAttachable(Block *block, Block *parent) const;

  OwningOpRef<ModuleOp> root;
  /// Owns the loose blocks, and those of erased operations.
  Region loose;
  std::vector<Message> messages;
};

/// Returns the op of that name, having loaded its dialect.
RegisteredOperationName lookupOperation(StringRef name);

/// Returns the properties and discardable attributes of `op` together.
NamedAttrList getAttributes(Operation *op);
void setAttributes(Operation *op, NamedAttrList attributes);

} // namespace mlir::tpal::python::ir

#endif // TPAL_PYTHON_IR_MODULE_H
