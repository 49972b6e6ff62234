//===- FunctionLowering.cpp - Polls, marks and runtime calls --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//                                    mark = {older, @h.thunk, end, operands}
//   tpal.loop (%i) = %begin to       if (flag) { next(begin + 1) { beat() } }
//       %end handler @h(...) {       for (i = begin; i < end; ++i) {
//     tpal.prppt               =>      if (tagged flag & ANY_POINT)
//     call @f()                          next(i + 1) { beat() }
//   }                                  next(i + 1) { @f.task(worker, &mark) }
//                                    }
//
// where `next(n) { call }` is `mark.next = n; call; end = volatile mark.end`.
// So a loop's state stays in registers except where a beat may look at it. A
// `tpal.mark` is written only on the paths that can reach a point at all.
//
// In a function that is lowered here a join record is a pointer, so records are
// reached as operand 0 rather than through the typed accessors.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Conversion/TPALToLLVM/PollTag.h"
#include "TPAL/Dialect/Transforms/RarePoints.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "TaskContext.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tpal/abi.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::tpal;

/// Builds `condition && createRest()`, which is not evaluated otherwise.
static Value createAnd(OpBuilder &builder, Location loc, Value condition,
                       function_ref<Value(OpBuilder &)> createRest) {
  auto rest = [&](OpBuilder &nested, Location) {
    scf::YieldOp::create(nested, loc, createRest(nested));
  };
  auto no = [&](OpBuilder &nested, Location) {
    scf::YieldOp::create(nested, loc, createBool(nested, loc, false));
  };
  return scf::IfOp::create(builder, loc, condition, rest, no).getResult(0);
}

static Value createTestBits(OpBuilder &builder, Location loc, Value value,
                            int64_t mask) {
  Value bits = LLVM::ConstantOp::create(builder, loc, value.getType(), mask);
  return createIsNonZero(builder, loc,
                         LLVM::AndOp::create(builder, loc, value, bits));
}

/// Returns the loop or mark that runs once, and whose handler alone can fork
/// into `allocation`; null if there is none.
static Operation *findOwningMark(JrallocOp allocation) {
  if (!llvm::hasNItems(allocation->getUses(), 2))
    return nullptr;
  for (Operation *user : allocation->getUsers())
    if (isa<LoopOp, MarkOp>(user) && user->getBlock() == allocation->getBlock())
      return user;
  return nullptr;
}

namespace {
struct Mark {
  MarkLayout layout;
  Frame frame;
  Value address;
  /// For a loop, the number of the iteration that is running.
  Value iteration = nullptr;
  /// For a loop, a copy of its end in a slot that LLVM turns into a register.
  Value end = nullptr;
};

struct Record {
  /// Names the combiner.
  JrallocOp allocation;
  JoinOp join;
  /// If the record lives in a mark, the mark; it is valid only once the runtime
  /// has visited that.
  Value mark = nullptr;
  /// If that mark is not written on every path, an `i1` that says it was.
  Value isWritten = nullptr;
  /// If set, the newest mark at the join, read back from that one.
  Value older = nullptr;
};

class FunctionLowering {
public:
  FunctionLowering(func::FuncOp function, TaskFunctions &functions,
                   RuntimeABI &runtime)
      : function(function), functions(functions), runtime(runtime),
        worker(function.getArgument(0)), callersMark(function.getArgument(1)) {}

  void run() {
    function.walk([&](WorkerOp op) {
      IRRewriter(op).replaceOpWithNewOp<LLVM::PtrToIntOp>(op, op.getType(),
                                                          worker);
    });
    lowerRegions(function);
    for (Record &record : llvm::make_second_range(records))
      record.allocation.erase();
  }

private:
  void lowerRegions(Operation *op);
  void lowerOps(llvm::iterator_range<Block::iterator> ops);
  void lower(PrpptOp point);
  void lower(LoopOp loop);
  void lower(MarkOp op);
  void lower(JrallocOp allocation);
  void lower(ForkOp fork);
  void lower(JoinOp join);
  void lower(func::CallOp call);

  /// Keeps signals away during `call` if its callee is not in this module.
  void flagIfForeign(CallOpInterface call);

  bool needsContext(Operation *op) const;

  /// Allocates the mark of a loop or a `tpal.mark`.
  Mark createMark(Operation *op, std::optional<unsigned> ownRecord);

  /// Returns the mark that `op`'s record has allocated, or else a new one.
  Mark takeMark(Operation *op);

  /// Fills in `mark`, makes it the newest, and polls.
  void enter(OpBuilder &builder, Location loc, const Mark &mark,
             ValueRange handlerOperands);

  /// Has the join's `else` read what it shares with the handler back from the
  /// mark, at the end of the block that has `written` that. Otherwise each
  /// value would be kept twice during the call: in the mark, and in a spill
  /// slot.
  void reloadForJoin(MarkOp op, const Mark &mark, Block *written,
                     Record &record);

  Value getNewestMark() const {
    return running.empty() ? callersMark : running.back().address;
  }

  /// Builds a call that may beat, given the newest mark. The running loops
  /// write out their positions before it, and read back their ends after.
  void createBeatingCall(OpBuilder &builder, Location loc,
                         function_ref<void(Value)> createCall);

  /// Beats if any of the `mask` bits is set in the byte at `flag`.
  void createPoll(OpBuilder &builder, Location loc, Value flag, uint8_t mask);

  Value createHasTask(OpBuilder &builder, Location loc, Value slot);
  ValueRange createJoinLoop(OpBuilder &builder, Location loc, Value slot,
                            ValueRange partials);

  func::FuncOp function;
  TaskFunctions &functions;
  RuntimeABI &runtime;
  Value worker;
  /// The mark that the function was given, or a copy that is cheaper to use.
  Value callersMark;
  /// The marks around the op being lowered, oldest first.
  SmallVector<Mark> running;
  /// The marks that have been allocated but not entered.
  DenseMap<Operation *, Mark> marks;
  /// By the address of their slot.
  DenseMap<Value, Record> records;
};
} // namespace

void FunctionLowering::lowerRegions(Operation *op) {
  for (Region &region : op->getRegions())
    for (Block &block : region)
      lowerOps(block);
}

void FunctionLowering::lowerOps(llvm::iterator_range<Block::iterator> ops) {
  for (Operation &op : llvm::make_early_inc_range(ops))
    llvm::TypeSwitch<Operation *>(&op)
        .Case<PrpptOp, LoopOp, MarkOp, JrallocOp, ForkOp, JoinOp, func::CallOp>(
            [&](auto known) { lower(known); })
        .Case([&](CallOpInterface call) { flagIfForeign(call); })
        .Default([&](Operation *other) { lowerRegions(other); });
}

bool FunctionLowering::needsContext(Operation *op) const {
  if (auto call = dyn_cast<func::CallOp>(op))
    return functions.needsContext(functions.lookup(call.getCalleeAttr()));
  return isa<PrpptOp, LoopOp, MarkOp, JrallocOp, ForkOp, JoinOp>(op);
}

void FunctionLowering::flagIfForeign(CallOpInterface call) {
  auto name = dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
  auto callee = name ? runtime.getSymbols().lookup<FunctionOpInterface>(
                           name.getRootReference())
                     : nullptr;
  // A failed assertion calls the runtime, which is not foreign.
  if (callee && (!callee.isExternal() || callee.getName().starts_with("tpal_")))
    return;
  OpBuilder builder(call);
  Location loc = call.getLoc();
  Type byte = builder.getI8Type();
  auto createField = [&](int32_t offset) -> Value {
    return LLVM::GEPOp::create(builder, loc, worker.getType(), byte, worker,
                               ArrayRef<LLVM::GEPArg>{offset});
  };
  for (bool isIn : {true, false}) {
    LLVM::StoreOp::create(builder, loc,
                          LLVM::ConstantOp::create(builder, loc, byte, isIn),
                          createField(TPAL_WORKER_IN_FOREIGN_CODE),
                          /*alignment=*/1, /*isVolatile=*/true);
    Value gate = LLVM::LoadOp::create(builder, loc, builder.getI64Type(),
                                      createField(TPAL_WORKER_SIGNAL_GATE),
                                      /*alignment=*/8, /*isVolatile=*/true);
    createUnlikelyIf(builder, loc, createIsNonZero(builder, loc, gate),
                     [&](OpBuilder &open) {
                       runtime.createCall(open, loc,
                                          RuntimeFunction::SyncSignals, worker);
                     });
    builder.setInsertionPointAfter(call);
  }
}

void FunctionLowering::lower(func::CallOp call) {
  if (!needsContext(call))
    return flagIfForeign(call);
  IRRewriter rewriter(call);
  ValueRange results;
  createBeatingCall(rewriter, call.getLoc(), [&](Value mark) {
    results = functions.createCall(rewriter, call.getLoc(),
                                   functions.lookup(call.getCalleeAttr()),
                                   worker, mark, call.getOperands());
  });
  rewriter.replaceOp(call, results);
}

//===----------------------------------------------------------------------===//
// Points and marks
//===----------------------------------------------------------------------===//

void FunctionLowering::createBeatingCall(OpBuilder &builder, Location loc,
                                         function_ref<void(Value)> createCall) {
  auto loops =
      llvm::make_filter_range(running, [](Mark &mark) { return mark.end; });
  IndexBuilder index(builder, loc);
  for (const Mark &loop : loops)
    loop.frame.createStore(builder, loc, loop.address, LoopNext,
                           index.add(loop.iteration, index.constant(1)));
  createCall(getNewestMark());
  for (const Mark &loop : loops)
    runtime.getFrame(builder.getIndexType())
        .createStore(
            builder, loc, loop.end, 0,
            loop.frame.createVolatileLoad(builder, loc, loop.address, LoopEnd));
}

void FunctionLowering::createPoll(OpBuilder &builder, Location loc, Value flag,
                                  uint8_t mask) {
  Value state = LLVM::LoadOp::create(builder, loc, builder.getI8Type(), flag,
                                     /*alignment=*/1, /*isVolatile=*/true);
  createUnlikelyIf(builder, loc, createTestBits(builder, loc, state, mask),
                   [&](OpBuilder &compensation) {
                     createBeatingCall(compensation, loc, [&](Value mark) {
                       runtime.createCall(compensation, loc,
                                          RuntimeFunction::Beat,
                                          {worker, mark});
                     });
                   });
}

void FunctionLowering::lower(PrpptOp point) {
  OpBuilder builder(point);
  Value tagged = LLVM::AddrSpaceCastOp::create(
      builder, point.getLoc(),
      builder.getType<LLVM::LLVMPointerType>(kPollAddressSpace), worker);
  createPoll(builder, point.getLoc(), tagged, TPAL_FLAG_ANY_POINT);
  point.erase();
}

Mark FunctionLowering::createMark(Operation *op,
                                  std::optional<unsigned> ownRecord) {
  auto loop = dyn_cast<LoopOp>(op);
  FlatSymbolRefAttr handler =
      loop ? loop.getHandlerAttr() : cast<MarkOp>(op).getHandlerAttr();
  MarkLayout layout{functions.lookup(handler), isa<LoopOp>(op), ownRecord};
  Frame frame = runtime.getMarkFrame(layout);
  OpBuilder builder(op);
  return {layout, frame, frame.createAlloca(builder, op->getLoc())};
}

Mark FunctionLowering::takeMark(Operation *op) {
  auto allocated = marks.find(op);
  if (allocated == marks.end())
    return createMark(op, std::nullopt);
  Mark mark = std::move(allocated->second);
  marks.erase(allocated);
  return mark;
}

static OperandRange getHandlerOperands(Operation *op) {
  auto loop = dyn_cast<LoopOp>(op);
  return loop ? loop.getHandlerOperands() : op->getOperands();
}

void FunctionLowering::enter(OpBuilder &builder, Location loc, const Mark &mark,
                             ValueRange handlerOperands) {
  mark.frame.createStore(builder, loc, mark.address, MarkOlder, getNewestMark(),
                         /*isVolatile=*/true);
  mark.frame.createStore(
      builder, loc, mark.address, MarkHandler,
      runtime.createAddressOf(builder, loc,
                              functions.getHandlerThunk(mark.layout)));
  mark.frame.createStore(builder, loc, mark.address,
                         mark.layout.getFirstOperandField(),
                         mark.layout.getStored(handlerOperands));

  // This test is never a nop, so a waiting worker is served without a signal.
  running.push_back(mark);
  createPoll(builder, loc, worker, TPAL_FLAG_LOOP_ENTRY | TPAL_FLAG_ANY_POINT);
}

void FunctionLowering::lower(LoopOp loop) {
  OpBuilder builder(loop);
  Location loc = loop.getLoc();
  Mark mark = takeMark(loop);
  mark.iteration = loop.getBegin();
  Frame copy = runtime.getFrame(builder.getIndexType());
  mark.end = copy.createAlloca(builder, loc);
  copy.createStore(builder, loc, mark.end, 0, loop.getEnd());
  mark.frame.createStore(builder, loc, mark.address, LoopEnd, loop.getEnd(),
                         /*isVolatile=*/true);
  enter(builder, loc, mark, loop.getHandlerOperands());

  Value isLong = guardPointsForLongLoops(loop);

  BlockArgument iteration = expandLoop(loop, [&](OpBuilder &condition) {
    return copy.createLoad(condition, loc, mark.end, 0, 1).front();
  });
  running.back().iteration = iteration;
  lowerOps(*iteration.getOwner());
  if (isLong)
    unswitch(iteration.getOwner()->getParentOp(), isLong);
  running.pop_back();
}

void FunctionLowering::lower(MarkOp op) {
  Location loc = op.getLoc();
  Mark mark = takeMark(op);
  Operation *first = findLatestDominator(
      *op.getBody(), [&](Operation *nested) { return needsContext(nested); });
  if (!first)
    return replaceWithRegions(op);

  OpBuilder builder(first);
  Block *written = first->getBlock();
  enter(builder, loc, mark, op->getOperands());
  Block::iterator rest = first->getIterator();
  // The entry has just polled.
  if (isa<PrpptOp>(first))
    (rest++)->erase();
  lowerOps({rest, written->end()});
  running.pop_back();

  if (mark.layout.ownRecord) {
    Value slot = op->getOperand(*mark.layout.ownRecord);
    builder.setInsertionPoint(written->getTerminator());
    LLVM::StoreOp::create(builder, loc, createBool(builder, loc, true),
                          records[slot].isWritten);
    reloadForJoin(op, mark, written, records[slot]);
  }
  replaceWithRegions(op);
}

// The values go through a second frame, which LLVM turns into registers.
void FunctionLowering::reloadForJoin(MarkOp op, const Mark &mark,
                                     Block *written, Record &record) {
  Location loc = op.getLoc();
  const Frame &frame = mark.frame;
  unsigned field = mark.layout.getFirstOperandField();
  SmallVector<Value> stored = mark.layout.getStored(op->getOperands());
  OpBuilder builder(op);
  Value merged = frame.createAlloca(builder, loc);
  frame.createStore(builder, loc, merged, MarkOlder, getNewestMark());
  frame.createStore(builder, loc, merged, field, stored);

  builder.setInsertionPoint(written->getTerminator());
  Value tagged =
      frame.createVolatileLoad(builder, loc, mark.address, MarkOlder);
  Value mask = LLVM::ConstantOp::create(builder, loc, builder.getI64Type(),
                                        ~int64_t{TPAL_MARK_VISITED});
  Value older = LLVM::PtrMaskOp::create(builder, loc, tagged, mask);
  frame.createStore(builder, loc, merged, MarkOlder, older);
  frame.createStore(
      builder, loc, merged, field,
      frame.createReload(builder, loc, mark.address, field, stored));

  builder.setInsertionPointAfter(op);
  // The address of an enclosing mark of this function needs no register.
  if (running.empty())
    record.older = frame.createLoad(builder, loc, merged, MarkOlder, 1).front();
  for (auto [original, reloaded] : llvm::zip_equal(
           stored, frame.createReload(builder, loc, merged, field, stored)))
    replaceAllUsesInRegionWith(original, reloaded, record.join.getElseRegion());
}

//===----------------------------------------------------------------------===//
// Records
//===----------------------------------------------------------------------===//

void FunctionLowering::lower(JrallocOp allocation) {
  OpBuilder builder(allocation);
  Location loc = allocation.getLoc();
  Value result = allocation->getResult(0), slot;
  Record record{allocation, cast<JoinOp>(*llvm::find_if(
                                result.getUsers(), llvm::IsaPred<JoinOp>))};
  if (Operation *owner = findOwningMark(allocation);
      owner && !marks.contains(owner)) {
    // The runtime clears a mark's own record, which saves two stores here.
    OperandRange operands = getHandlerOperands(owner);
    Mark mark =
        createMark(owner, llvm::find(operands, result) - operands.begin());
    record.mark = mark.address;
    slot = mark.frame.createAddress(builder, loc, mark.address, MarkRecord);
    if (isa<MarkOp>(owner)) {
      record.isWritten =
          runtime.getFrame(builder.getI1Type()).createAlloca(builder, loc);
      LLVM::StoreOp::create(builder, loc, createBool(builder, loc, false),
                            record.isWritten);
    }
    marks.try_emplace(owner, std::move(mark));
  } else {
    Frame frame = runtime.getFrame(runtime.getPointerType());
    slot = frame.createAlloca(builder, loc);
    Value null = LLVM::ZeroOp::create(builder, loc, runtime.getPointerType());
    frame.createStore(builder, loc, slot, 0, null, /*isVolatile=*/true);
  }
  result.replaceAllUsesWith(slot);
  records[slot] = record;
}

void FunctionLowering::lower(ForkOp fork) {
  OpBuilder builder(fork);
  Location loc = fork.getLoc();
  func::FuncOp callee = functions.lookup(fork.getCalleeAttr());
  Frame frame = runtime.getClosureFrame(callee);
  Value closure =
      runtime.createCall(builder, loc, RuntimeFunction::ClosureAlloc,
                         {worker, frame.createSize(builder, loc, worker)});
  frame.createStore(builder, loc, closure, callee.getNumResults(),
                    fork.getCalleeOperands());
  Value site =
      runtime.createSite(builder, loc, functions.getTaskThunk(callee), callee);
  runtime.createCall(builder, loc, RuntimeFunction::Fork,
                     {worker, fork->getOperand(0), site, closure});
  fork.erase();
}

Value FunctionLowering::createHasTask(OpBuilder &builder, Location loc,
                                      Value slot) {
  Record record = records.lookup(slot);
  auto isSet = [&](OpBuilder &nested) {
    Value newest = runtime.getFrame(runtime.getPointerType())
                       .createVolatileLoad(nested, loc, slot, 0);
    return createIsNonZero(nested, loc, newest);
  };
  auto isVisitedAndSet = [&](OpBuilder &nested) {
    Value older = runtime.getFrame(nested.getI64Type())
                      .createVolatileLoad(nested, loc, record.mark, MarkOlder);
    Value isVisited = createTestBits(nested, loc, older, TPAL_MARK_VISITED);
    return createAnd(nested, loc, createUnlikely(nested, loc, isVisited),
                     isSet);
  };

  if (!record.mark)
    return createUnlikely(builder, loc, isSet(builder));
  if (!record.isWritten)
    return isVisitedAndSet(builder);
  Value isWritten =
      LLVM::LoadOp::create(builder, loc, builder.getI1Type(), record.isWritten);
  return createAnd(builder, loc, isWritten, isVisitedAndSet);
}

/// Joins tasks until there are none. Without a combiner, the last result wins.
ValueRange FunctionLowering::createJoinLoop(OpBuilder &outer, Location loc,
                                            Value slot, ValueRange partials) {
  JrallocOp allocation = records.lookup(slot).allocation;
  auto whileNotEmpty = [&](OpBuilder &builder, Location, ValueRange own) {
    scf::ConditionOp::create(builder, loc, createHasTask(builder, loc, slot),
                             own);
  };
  auto foldNewest = [&](OpBuilder &builder, Location, ValueRange own) {
    SmallVector<Value> results;
    createBeatingCall(builder, loc, [&](Value mark) {
      Value closure = runtime.createCall(builder, loc, RuntimeFunction::Join,
                                         {worker, mark, slot});
      results = runtime.getFrame(own.getTypes())
                    .createLoad(builder, loc, closure, 0, own.size());
      if (allocation.getCombiner()) {
        SmallVector<Value> operands(own);
        operands.append(results);
        llvm::append_range(operands, allocation.getCombinerOperands());
        results = functions.createCall(
            builder, loc, functions.lookup(allocation.getCombinerAttr()),
            worker, mark, operands);
      }
    });
    scf::YieldOp::create(builder, loc, results);
  };
  return scf::WhileOp::create(outer, loc, partials.getTypes(), partials,
                              whileNotEmpty, foldNewest)
      .getResults();
}

void FunctionLowering::lower(JoinOp join) {
  IRRewriter rewriter(join);
  Location loc = join.getLoc();
  Value slot = join->getOperand(0);
  if (!join.hasElse())
    return rewriter.replaceOp(
        join, createJoinLoop(rewriter, loc, slot, join.getPartials()));

  Value older = records.lookup(slot).older;
  llvm::SaveAndRestore useReloaded(callersMark, older ? older : callersMark);
  lowerRegions(join);
  auto forked = [&](OpBuilder &builder, Location) {
    auto none =
        llvm::map_to_vector(join.getResultTypes(), [&](Type type) -> Value {
          return ub::PoisonOp::create(builder, loc, type);
        });
    scf::YieldOp::create(builder, loc,
                         createJoinLoop(builder, loc, slot, none));
  };
  auto notForked = [&](OpBuilder &builder, Location) {
    scf::YieldOp::create(builder, loc, inlineBody(builder, *join.getBody()));
  };
  rewriter.replaceOpWithNewOp<scf::IfOp>(
      join, createHasTask(rewriter, loc, slot), forked, notForked);
}

void tpal::lowerTaskFunction(func::FuncOp function, TaskFunctions &functions,
                             RuntimeABI &runtime) {
  FunctionLowering(function, functions, runtime).run();
}
