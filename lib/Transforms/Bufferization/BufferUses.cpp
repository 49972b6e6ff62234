//===- BufferUses.cpp - The uses of one temporary -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BufferUses.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tpal;

bool tpal::returnsTemporary(func::FuncOp function, unsigned index) {
  return function && function.getResultAttr(index, kTemporaryAttrName);
}

namespace {
/// The state of one search. A value is *nested* if it is reached in a call that
/// the buffer's function makes, which may be a call of that function itself.
struct Search {
  void addAliases(OpOperand &use, bool isNested, const BufferFlow &flow);

  SetVector<std::pair<Value, /*isNested=*/unsigned>> aliases;
  /// The calls that get an alias, and the results in which callees return one.
  SetVector<std::pair<func::CallOp, /*isNested=*/unsigned>> calls;
  SetVector<std::pair<func::FuncOp, /*index=*/unsigned>> results;
};
} // namespace

void Search::addAliases(OpOperand &use, bool isNested, const BufferFlow &flow) {
  for (Value alias : flow.getAliases(use))
    aliases.insert({alias, isNested});
  Operation *user = use.getOwner();
  unsigned index = use.getOperandNumber();
  if (func::FuncOp callee = flow.getCallee(user);
      callee && !callee.isExternal()) {
    aliases.insert({callee.getArgument(index), true});
    calls.insert({cast<func::CallOp>(user), isNested});
    for (auto [function, result] : results)
      if (function == callee)
        aliases.insert({user->getResult(result), isNested});
  } else if (auto exit = dyn_cast<func::ReturnOp>(user)) {
    if (!isNested || returnsTemporary(exit.getParentOp(), index))
      return;
    results.insert({exit.getParentOp(), index});
    for (auto [call, isCallNested] : calls)
      if (flow.getCallee(call) == exit.getParentOp())
        aliases.insert({call.getResult(index), isCallNested});
  }
}

static bool escapes(OpOperand &use, bool isNested, const BufferFlow &flow) {
  Operation *user = use.getOwner();
  if (auto exit = dyn_cast<func::ReturnOp>(user))
    return !isNested &&
           !returnsTemporary(exit.getParentOp(), use.getOperandNumber());
  // Like an external function, an unknown one only borrows a temporary.
  return isa<memref::DeallocOp, memref::ReallocOp>(user) ||
         (!isa<CallOpInterface>(user) && flow.losesTrack(use));
}

/// A reference that is loaded from a container lives only as long as that does.
static void addFetches(Operation *user, SmallVectorImpl<OpOperand *> &uses) {
  if (auto load = dyn_cast<memref::LoadOp>(user))
    for (OpOperand &use : load->getUses())
      if (isa<FetchOp>(use.getOwner()))
        uses.push_back(&use);
}

std::optional<SmallVector<OpOperand *>> tpal::findUses(Value buffer,
                                                       const BufferFlow &flow) {
  SmallVector<OpOperand *> uses;
  Search search;
  search.aliases.insert({buffer, false});
  for (unsigned next = 0; next < search.aliases.size(); ++next) {
    auto [alias, isNested] = search.aliases[next];
    for (OpOperand &use : alias.getUses()) {
      if (escapes(use, isNested, flow))
        return std::nullopt;
      if (!isNested) {
        uses.push_back(&use);
        addFetches(use.getOwner(), uses);
      }
      search.addAliases(use, isNested, flow);
    }
  }
  return uses;
}
