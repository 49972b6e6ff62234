//===- PackInvariants.cpp - Pass a recursion one pointer ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   func @f(%a, %b, %c, %n) {           func @f(%n, %pack) {
//     use(%a)                             use(load %pack[0])
//     call @f(%a, %b, %c, %n - 1)  =>     call @f(%n - 1, %pack)
//   }                                   }
//
// The first caller fills the pack, on its own stack. Forks and handlers are
// treated as calls, so a mark holds one word for all that never changes.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Conversion/TPALToLLVM/Passes.h"

#include "Handover.h"
#include "RuntimeABI.h"
#include "TPAL/Dialect/Transforms/Closure.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SCCIterator.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_PACKINVARIANTSPASS
#include "TPAL/Conversion/TPALToLLVM/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

/// A call passes fewer words in registers, where they are ready sooner. A loop
/// gains earlier, since it would store each word twice: in its mark, and to
/// keep it during calls.
constexpr unsigned kMinWords = 8, kMinWordsOfLoop = 4;

/// Returns the value of which `value` is only another name.
static Value getPlain(Value value) {
  while (auto promise = value.getDefiningOp<memref::DistinctObjectsOp>())
    value = promise.getOperand(cast<OpResult>(value).getResultNumber());
  return value;
}

namespace {
/// Packs the arguments of one function, the root, that the functions which it
/// dominates hand back to it unchanged.
class Packer {
public:
  Packer(func::FuncOp root, const Functions &cycle, const HandoverGraph &graph,
         RuntimeABI &runtime)
      : root(root), cycle(cycle), graph(graph), runtime(runtime),
        members(graph.findDominated(root, cycle)) {}

  /// Returns whether that was possible, and worth it.
  bool run();

private:
  bool isInner(Operation *sender) const {
    return members.contains(getFunction(sender));
  }
  /// Whether `op` passes anything to a function of the cycle.
  bool recurses(Operation *op) const;
  void findOrigins();
  void redirect(Operation *sender, func::FuncOp callee, const Frame &frame);
  void replaceArguments(func::FuncOp member, const Frame &frame);
  /// Has `block` load what it uses, anew after each recursive call. A value
  /// that was kept during the call would have to be stored first.
  void reload(Block &block, IRMapping loaded, const Frame &frame);
  Value createReload(OpBuilder &builder, Value value, IRMapping &loaded,
                     const Frame &frame);

  func::FuncOp root;
  const Functions &cycle;
  const HandoverGraph &graph;
  RuntimeABI &runtime;
  Functions members;
  /// For an argument of a member, the root's argument that it always is, or
  /// null.
  DenseMap<Value, Value> origins;
  /// The root's arguments that are packed, and then the members' too.
  SmallVector<Value> invariants;
  DenseMap<Value, unsigned> fields;
  /// The values that follow cheaply from packed ones.
  SetVector<Value> derived;
  /// The argument of each member that points to the pack.
  llvm::MapVector<func::FuncOp, Value> packs;
};
} // namespace

bool Packer::recurses(Operation *op) const {
  return contains(op, [&](Operation *nested) {
    std::optional<Handover> handover = Handover::get(nested);
    return handover && cycle.contains(runtime.getSymbols().lookup<func::FuncOp>(
                           handover->callee.getAttr()));
  });
}

void Packer::findOrigins() {
  for (Value argument : root.getArguments())
    origins[argument] = argument;
  for (bool hasChanged = true; std::exchange(hasChanged, false);) {
    for (func::FuncOp member : members) {
      for (Operation *sender : graph.senders.lookup(member)) {
        std::optional<Handover> handover = Handover::get(sender);
        if (!handover || !isInner(sender))
          continue;
        for (BlockArgument argument : member.getArguments()) {
          unsigned position = argument.getArgNumber() - handover->firstArgument;
          auto passed = dyn_cast_if_present<BlockArgument>(
              position < handover->operands.size()
                  ? getPlain(handover->operands[position].get())
                  : nullptr);
          bool isArgument =
              passed && passed.getOwner() == &getFunction(sender).front();
          if (isArgument && !origins.contains(passed))
            continue;
          Value origin = isArgument ? origins.lookup(passed) : nullptr;
          auto [known, isNew] = origins.try_emplace(argument, origin);
          hasChanged |= isNew || (known->second && known->second != origin);
          if (known->second != origin)
            known->second = nullptr;
        }
      }
    }
  }
}

void Packer::redirect(Operation *sender, func::FuncOp callee,
                      const Frame &frame) {
  std::optional<Handover> handover = Handover::get(sender);
  if (!handover)
    return;
  SmallVector<Value> kept, packed;
  for (auto [operand, argument] :
       llvm::zip(handover->operands,
                 callee.getArguments().drop_front(handover->firstArgument)))
    (fields.contains(argument) ? packed : kept).push_back(operand.get());
  if (isInner(sender)) {
    kept.push_back(packs.lookup(getFunction(sender)));
  } else {
    OpBuilder builder(sender);
    kept.push_back(frame.createAlloca(builder, sender->getLoc()));
    frame.createStore(builder, sender->getLoc(), kept.back(), 0, packed);
  }
  handover->operands.assign(kept);
}

Value Packer::createReload(OpBuilder &builder, Value value, IRMapping &loaded,
                           const Frame &frame) {
  if (loaded.contains(value))
    return loaded.lookup(value);
  if (Operation *op = value.getDefiningOp()) {
    for (Value operand : op->getOperands())
      loaded.map(operand, createReload(builder, operand, loaded, frame));
    return builder.clone(*op, loaded)->getResult(0);
  }
  Value pack =
      packs.lookup(cast<func::FuncOp>(value.getParentBlock()->getParentOp()));
  loaded.map(
      value,
      frame.createLoad(builder, value.getLoc(), pack, fields.at(value), 1)
          .front());
  return loaded.lookup(value);
}

void Packer::reload(Block &block, IRMapping loaded, const Frame &frame) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    OpBuilder builder(&op);
    auto replaceOperands = [&](Operation *user) {
      if (user->getNumResults() == 1 && derived.contains(user->getResult(0)))
        return;
      for (OpOperand &operand : user->getOpOperands())
        if (derived.contains(operand.get()))
          operand.set(createReload(builder, operand.get(), loaded, frame));
    };
    if (!recurses(&op)) {
      op.walk(replaceOperands);
      continue;
    }
    replaceOperands(&op);
    for (Region &region : op.getRegions())
      for (Block &nested : region)
        reload(nested, isa<scf::IfOp>(op) ? loaded : IRMapping(), frame);
    loaded.clear();
  }
}

void Packer::replaceArguments(func::FuncOp member, const Frame &frame) {
  derived.clear();
  BitVector isPacked;
  for (Value argument : member.getArguments()) {
    isPacked.push_back(fields.contains(argument));
    if (isPacked.back())
      derived.insert(argument);
  }
  auto isDerived = [&](Value value) { return derived.contains(value); };
  member.walk<WalkOrder::PreOrder>([&](Operation *op) {
    for (Value result : op->getResults())
      if (Value plain = getPlain(result); isDerived(plain))
        result.replaceAllUsesWith(plain);
    if (isCheapToRecompute(op) && llvm::any_of(op->getOperands(), isDerived) &&
        llvm::all_of(op->getOperands(), [&](Value operand) {
          return isDerived(operand) || matchPattern(operand, m_Constant());
        }))
      derived.insert(op->getResult(0));
  });
  for (Block &block : member)
    reload(block, {}, frame);
  for (Value value : llvm::reverse(derived))
    if (Operation *op = value.getDefiningOp())
      op->erase();
  (void)member.eraseArguments(isPacked);
}

bool Packer::run() {
  SmallVector<Operation *> senders = graph.senders.lookup(root);
  bool callsItself = llvm::any_of(senders, [&](Operation *sender) {
    return isa<func::CallOp>(sender) && isInner(sender);
  });
  bool isLoop = contains(root, llvm::IsaPred<LoopOp>);
  // The pack is on the stack of a caller, which must outlive all its readers.
  if (graph.escaping.contains(root) || takesJoinRecord(root) ||
      !llvm::all_of(senders,
                    [&](Operation *sender) {
                      return isa<func::CallOp>(sender) || isInner(sender);
                    }) ||
      (!callsItself && !isLoop))
    return false;

  findOrigins();
  MemRefUses uses(runtime.getSymbols());
  SmallVector<Frame::Field> layout;
  for (BlockArgument argument : root.getArguments()) {
    Type type = argument.getType();
    if (origins.lookup(argument) && runtime.convertType(type) &&
        (type.isIntOrIndexOrFloat() ||
         isa<LLVM::LLVMPointerType, MemRefType>(type))) {
      invariants.push_back(argument);
      layout.emplace_back(type, uses.get(root, argument.getArgNumber()));
    }
  }
  Frame frame(runtime.getConverter(), layout);
  if (frame.countWords() < (isLoop ? kMinWordsOfLoop : kMinWords))
    return false;

  // So LLVM knows that a pack cannot be freed, and keeps a loop's loads in
  // registers until the next call.
  Builder builder(root);
  DictionaryAttr byReference = builder.getDictionaryAttr(builder.getNamedAttr(
      LLVM::LLVMDialect::getByRefAttrName(), TypeAttr::get(frame.getType())));
  for (func::FuncOp member : members) {
    for (Value argument : member.getArguments())
      if (auto *field = llvm::find(invariants, origins.lookup(argument));
          field != invariants.end())
        fields[argument] = field - invariants.begin();
    if (llvm::none_of(member.getArguments(),
                      [&](Value each) { return fields.contains(each); }))
      continue;
    // This fails only for a function type that cannot be extended.
    (void)member.insertArgument(member.getNumArguments(),
                                runtime.getPointerType(), byReference,
                                member.getLoc());
    packs[member] = member.getArguments().back();
  }
  for (func::FuncOp member : packs.keys())
    for (Operation *sender : graph.senders.lookup(member))
      redirect(sender, member, frame);

  for (func::FuncOp member : packs.keys())
    replaceArguments(member, frame);
  return true;
}

namespace {
struct PackInvariantsPass
    : tpal::impl::PackInvariantsPassBase<PackInvariantsPass> {
  void runOnOperation() override {
    RuntimeABI runtime(getOperation());
    HandoverGraph graph(runtime.getSymbols());
    const CallGraph calls(getOperation());
    DenseSet<func::FuncOp> done;
    for (auto each = llvm::scc_begin(&calls); !each.isAtEnd(); ++each) {
      if (!each.hasCycle() || each->front()->isExternal())
        continue;
      auto function = dyn_cast<func::FuncOp>(
          each->front()->getCallableRegion()->getParentOp());
      if (!function || done.contains(function))
        continue;
      // Outside in, so that an inner loop's pack holds only what is new there.
      Functions cycle = graph.findCycle(function);
      const auto *entry = llvm::find_if(cycle, [&](func::FuncOp member) {
        return graph.isEntry(member, cycle);
      });
      if (entry != cycle.end())
        for (func::FuncOp root : graph.findCycle(*entry))
          numPacks += Packer(root, cycle, graph, runtime).run();
      done.insert_range(cycle);
    }
  }
};
} // namespace
