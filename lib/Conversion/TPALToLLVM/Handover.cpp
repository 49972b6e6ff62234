//===- Handover.cpp - Ops that pass values to a function ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Handover.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::tpal;

HandoverGraph::HandoverGraph(SymbolTable &symbols) {
  Region &body = symbols.getOp()->getRegion(0);
  for (func::FuncOp function : body.getOps<func::FuncOp>())
    if (!function.isPrivate() ||
        function->hasAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName()))
      escaping.insert(function);
  body.walk([&](Operation *op) {
    std::optional<Handover> handover = Handover::get(op);
    op->getAttrDictionary().walk([&](FlatSymbolRefAttr name) {
      auto function = symbols.lookup<func::FuncOp>(name.getAttr());
      func::FuncOp sender = getFunction(op);
      if (function && handover && handover->callee == name && sender &&
          sender->getParentRegion() == &body) {
        senders[function].push_back(op);
        receivers[sender].insert(function);
      } else if (function) {
        escaping.insert(function);
      }
    });
  });
}

Functions
HandoverGraph::findReached(Functions found,
                           function_ref<bool(func::FuncOp)> mayEnter) const {
  for (unsigned next = 0; next < found.size(); ++next)
    if (auto each = receivers.find(found[next]); each != receivers.end())
      found.insert_range(llvm::make_filter_range(each->second, mayEnter));
  return found;
}

Functions HandoverGraph::findCycle(func::FuncOp function) const {
  Functions itself(llvm::from_range, ArrayRef(function)), leading = itself;
  for (unsigned next = 0; next < leading.size(); ++next)
    leading.insert_range(
        llvm::map_range(senders.lookup(leading[next]), getFunction));
  return findReached(itself,
                     [&](func::FuncOp each) { return leading.contains(each); });
}

bool HandoverGraph::isEntry(func::FuncOp function,
                            const Functions &cycle) const {
  return escaping.contains(function) ||
         llvm::any_of(senders.lookup(function), [&](Operation *sender) {
           return !cycle.contains(getFunction(sender));
         });
}

Functions HandoverGraph::findDominated(func::FuncOp root,
                                       const Functions &cycle) const {
  Functions entries, dominated = cycle;
  for (func::FuncOp each : cycle)
    if (each != root && isEntry(each, cycle))
      entries.insert(each);
  Functions bypassed = findReached(entries, [&](func::FuncOp each) {
    return each != root && cycle.contains(each);
  });
  dominated.remove_if(
      [&](func::FuncOp each) { return bypassed.contains(each); });
  return dominated;
}
