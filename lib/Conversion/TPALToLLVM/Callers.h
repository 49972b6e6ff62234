//===- Callers.h - Who can reach a function ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_CONVERSION_TPALTOLLVM_CALLERS_H
#define TPAL_LIB_CONVERSION_TPALTOLLVM_CALLERS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::tpal {

/// Returns the functions that hold an op for which `isSeed` holds, and all that
/// mention one of those, transitively, in an op for which `follow` holds.
inline DenseSet<Operation *>
findFunctionsReaching(SymbolTable &symbols,
                      function_ref<bool(Operation *)> isSeed,
                      function_ref<bool(Operation *)> follow) {
  DenseMap<Operation *, SmallVector<Operation *>> users;
  SetVector<Operation *> found;
  for (auto function : cast<ModuleOp>(symbols.getOp()).getOps<func::FuncOp>()) {
    function.walk([&](Operation *op) {
      if (isSeed(op))
        found.insert(function);
      if (follow(op))
        op->getAttrDictionary().walk([&](FlatSymbolRefAttr name) {
          users[symbols.lookup(name.getAttr())].push_back(function);
        });
    });
  }
  for (unsigned next = 0; next < found.size(); ++next)
    found.insert_range(users.lookup(found[next]));
  return {found.begin(), found.end()};
}

} // namespace mlir::tpal

#endif // TPAL_LIB_CONVERSION_TPALTOLLVM_CALLERS_H
