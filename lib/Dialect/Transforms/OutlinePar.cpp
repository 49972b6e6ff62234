//===- OutlinePar.cpp - From fork-join to marks ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   %a, %b = tpal.par { left }, { right }
//
// becomes `%a, %b = call @serial(...)`, with
//
//   @serial(...):
//     %record = tpal.jralloc
//     %a = tpal.mark handler @handler(%record, ...) { tpal.prppt; left }
//     %b = tpal.join %record else { right }
//   @handler(%record, ...):  tpal.fork %record, @parallel(...)
//   @parallel(...):          right
//
// More branches are halved, and each half is treated alike.
//
// What is left of a recursive function is then only its base case and a call.
// It is inlined into the branches, and the point goes inside its test. So a
// leaf costs neither a call nor a mark, and half of a binary recursion is
// leaves. The smallest recursions are then unrolled once.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Transforms/Closure.h"
#include "TPAL/Dialect/Transforms/Passes.h"
#include "TPAL/Dialect/Transforms/Sharing.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_OUTLINEPARPASS
#include "TPAL/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

/// Code of up to this many ops may be copied to save a call.
static constexpr unsigned kMaxCopiedOps = 64;

/// Unrolling makes a copy per recursive call, and pays only for the smallest.
static constexpr unsigned kMaxUnrolledOps = 32;

/// A mark is few ops but much machine code, and in a chain of nested branches
/// each level would copy all those below it.
static constexpr unsigned kMaxCopiedMarks = 2;

static unsigned countMarks(Block &block) {
  unsigned marks = 0;
  block.walk([&](MarkOp) { ++marks; });
  return marks;
}

static bool isSmall(Block &block, unsigned maxOps = kMaxCopiedOps) {
  unsigned ops = 0;
  block.walk(
      [&](Operation *op) { ops += !op->hasTrait<OpTrait::ConstantLike>(); });
  return ops <= maxOps;
}

/// Has the second branch make its views if it is stolen, and yield them to be
/// merged after the join.
static void expandViews(ParOp par) {
  SmallVector<ViewOp> ops(par.getBody(1)->getOps<ViewOp>());
  if (ops.empty())
    return;
  IRRewriter rewriter(ops.front());
  Location loc = par.getLoc();
  Value isStolen = StolenOp::create(rewriter, loc);
  SmallVector<Value> views = createViews(
      rewriter, ops, isStolen, IndexBuilder(rewriter, loc).constant(1));
  SmallVector<Value> extra = concat(isStolen, views);
  par.getYield(1).getValuesMutable().append(extra);

  rewriter.setInsertionPoint(par);
  auto wider = ParOp::create(
      rewriter, loc, ValueRange(concat(par.getResults(), extra)).getTypes(), 2);
  for (auto [from, to] :
       llvm::zip_equal(par.getBranches(), wider.getBranches()))
    to.takeBody(from);
  ValueRange yielded = wider.getResults().take_back(extra.size());
  createMerges(rewriter, ops, yielded.front(), yielded.drop_front());
  for (auto [op, view] : llvm::zip_equal(ops, views))
    rewriter.replaceOp(op, view);
  rewriter.replaceOp(par, wider.getResults().drop_back(extra.size()));
}

/// Moves `par` to a function of its own, which is all that becomes a region.
static func::FuncOp outlineSite(ParOp par, FunctionFactory &functions) {
  IRRewriter rewriter(par);
  func::FuncOp serial =
      functions.create(rewriter, "serial", {}, par.getResultTypes());
  Operation *moved = rewriter.cloneWithoutRegions(*par);
  for (auto [from, to] :
       llvm::zip_equal(par.getBranches(), moved->getRegions()))
    to.takeBody(from);
  func::ReturnOp::create(rewriter, par.getLoc(), moved->getResults());
  Closure closure = Closure::close(serial);
  rewriter.setInsertionPoint(par);
  rewriter.replaceOp(par, closure.createCall(rewriter));
  return serial;
}

/// Replaces the calls within `root` to any of `callees` with their bodies.
static void inlineCalls(Operation *root,
                        const DenseMap<StringAttr, func::FuncOp> &callees) {
  SmallVector<func::CallOp> calls;
  root->walk([&](func::CallOp call) { calls.push_back(call); });
  for (func::CallOp call : calls) {
    func::FuncOp callee = callees.lookup(call.getCalleeAttr().getAttr());
    // A callee's allocas end when it returns.
    if (callee && !call.getNoInline() && !holdsStackAllocation(callee.front()))
      inlineCall(call, callee);
  }
}

/// Inlines a small `serial` function once into itself, which halves the calls
/// of a recursion that does little else.
static void unrollRecursion(func::FuncOp serial) {
  if (!isSmall(serial.front(), kMaxUnrolledOps))
    return;
  OwningOpRef<func::FuncOp> original = serial.clone();
  inlineCalls(serial, {{serial.getNameAttr(), *original}});
}

static bool mayTakeLong(Operation *op) {
  return isa<CallOpInterface, LoopLikeOpInterface, PrpptOp, JrallocOp, MarkOp,
             JoinOp, memref::CopyOp>(op) ||
         op->getNumSuccessors() != 0;
}

/// Gives the body of a mark its point, as late as still precedes all its work.
static void addPoint(Block &body) {
  Operation *first = findLatestDominator(body, mayTakeLong);
  if (isa_and_present<PrpptOp>(first))
    return;
  OpBuilder builder(first ? first : &body.front());
  PrpptOp::create(builder, body.getParentOp()->getLoc());
}

namespace {
/// Lowers one `tpal.par` in place.
class ParLowering {
public:
  ParLowering(ParOp par, FunctionFactory &functions)
      : par(par), loc(par.getLoc()), functions(functions), rewriter(par),
        guards(par.getBody(1)->getOps<GuardOp>()) {}

  void run();

private:
  /// Builds the branches [first, end), and returns their results.
  SmallVector<Value> buildBranches(unsigned first, unsigned end);
  void buildRegion(Region &region, unsigned first, unsigned end);
  Closure buildParallel(JoinOp join);
  func::FuncOp buildHandler(Type recordType, Closure &parallel);

  ParOp par;
  Location loc;
  FunctionFactory &functions;
  IRRewriter rewriter;
  /// Only a par of two branches has any.
  SmallVector<GuardOp> guards;
};
} // namespace

void ParLowering::run() {
  for (StolenOp op :
       llvm::make_early_inc_range(par.getBody(1)->getOps<StolenOp>())) {
    Value home = WorkerOp::create(rewriter, loc);
    IRRewriter nested(op);
    nested.replaceOpWithNewOp<arith::CmpIOp>(
        op, arith::CmpIPredicate::ne, WorkerOp::create(nested, loc), home);
  }
  for (GuardOp guard : guards)
    guard->remove();
  rewriter.replaceOp(par, buildBranches(0, par.getNumRegions()));
}

void ParLowering::buildRegion(Region &region, unsigned first, unsigned end) {
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.createBlock(&region);
  YieldOp::create(rewriter, loc, buildBranches(first, end));
}

Closure ParLowering::buildParallel(JoinOp join) {
  OpBuilder::InsertionGuard guard(rewriter);
  func::FuncOp function =
      functions.create(rewriter, "parallel", {}, join.getResultTypes());
  // They stay until the function is closed over what they use.
  for (GuardOp guard : guards)
    rewriter.insert(guard);
  bool isCopied = isSmall(*join.getBody()) &&
                  countMarks(*join.getBody()) <= kMaxCopiedMarks;
  func::ReturnOp::create(rewriter, loc,
                         isCopied ? cloneBody(rewriter, *join.getBody())
                                  : inlineBody(rewriter, *join.getBody()));
  Closure parallel = Closure::close(function);
  if (!isCopied) {
    rewriter.createBlock(&join.getElseRegion());
    YieldOp::create(rewriter, loc, parallel.createCall(rewriter));
  }
  return parallel;
}

func::FuncOp ParLowering::buildHandler(Type recordType, Closure &parallel) {
  OpBuilder::InsertionGuard guard(rewriter);
  SmallVector<Type> inputs{recordType};
  llvm::append_range(inputs, parallel.function.getArgumentTypes());
  func::FuncOp handler = functions.create(rewriter, "handler", inputs, {});
  auto exit = func::ReturnOp::create(rewriter, loc);
  rewriter.setInsertionPoint(exit);
  ValueRange captures = handler.getArguments().drop_front();
  if (!guards.empty()) {
    IRMapping mapping;
    mapping.map(parallel.function.getArguments(), captures);
    Value isAllowed = createPermission(
        rewriter, guards, IndexBuilder(rewriter, loc).constant(1), mapping);
    rewriter.setInsertionPointToStart(
        scf::IfOp::create(rewriter, loc, isAllowed).thenBlock());
    // This copies the constants that the guards use.
    Closure::close(handler);
    llvm::for_each(guards, dropPromotionOp);
  }
  ForkOp::create(rewriter, loc, handler.getArgument(0),
                 SymbolRefAttr::get(parallel.function), captures);
  return handler;
}

SmallVector<Value> ParLowering::buildBranches(unsigned first, unsigned end) {
  if (end - first == 1)
    return inlineBranch(rewriter, *par.getBody(first));

  auto getTypes = [&](unsigned from, unsigned to) {
    SmallVector<Type> types;
    for (unsigned branch : llvm::seq(from, to))
      llvm::append_range(types, par.getYield(branch).getOperandTypes());
    return types;
  };
  unsigned middle = first + (end - first) / 2;
  SmallVector<Type> ownTypes = getTypes(first, middle);
  auto recordType = rewriter.getType<JoinRecordType>(getTypes(middle, end));

  Value record = JrallocOp::create(rewriter, loc, recordType,
                                   /*combiner=*/nullptr, ValueRange());
  auto join = JoinOp::create(rewriter, loc, recordType.getPartials(), record,
                             ValueRange());
  buildRegion(join.getElseRegion(), middle, end);
  Closure parallel = buildParallel(join);
  func::FuncOp handler = buildHandler(recordType, parallel);

  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(join);
  auto mark =
      MarkOp::create(rewriter, loc, ownTypes, SymbolRefAttr::get(handler),
                     concat(record, parallel.captures));
  buildRegion(mark.getRegion(), first, middle);
  addPoint(*mark.getBody());
  return concat(mark.getResults(), join.getResults());
}

/// Returns the `tpal.par` ops within `root`, inner ones first.
static SmallVector<ParOp> findPars(Operation *root) {
  SmallVector<ParOp> pars;
  root->walk([&](ParOp par) { pars.push_back(par); });
  return pars;
}

namespace {
struct OutlineParPass : tpal::impl::OutlineParPassBase<OutlineParPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    for (ParOp par : findPars(module)) {
      if (canLeaveTask(par.getResultTypes())) {
        if (!par->hasAttr(kGeneratedAttrName))
          emitRemark(par.getLoc(), "branches are promotable");
        expandViews(par);
        continue;
      }
      emitRemark(par.getLoc(),
                 "'tpal.par' stays serial: it yields an unranked memref");
      serializePar(par);
    }

    SymbolTable symbols(module);
    DenseMap<StringAttr, func::FuncOp> shells;
    SmallVector<func::FuncOp> sites;
    for (auto function :
         llvm::to_vector(module.getOps<FunctionOpInterface>())) {
      unsigned number = 0;
      for (ParOp par : findPars(function)) {
        if (par->getParentOfType<ParOp>())
          continue;
        FunctionFactory functions(
            par, function.getName() + ".par" + Twine(number++), symbols);
        sites.push_back(outlineSite(par, functions));
      }
      auto shell = dyn_cast<func::FuncOp>(*function);
      if (number != 0 && shell && !shell.getNoInline() &&
          shell.getBody().hasOneBlock() && isSmall(shell.front()))
        shells[shell.getNameAttr()] = shell;
    }

    for (func::FuncOp serial : sites) {
      inlineCalls(serial, shells);
      unrollRecursion(serial);
    }
    for (ParOp par : findPars(module)) {
      StringRef site = par->getParentOfType<FunctionOpInterface>().getName();
      FunctionFactory functions(par, site.rsplit('.').first, symbols);
      ParLowering(par, functions).run();
      ++numOutlined;
    }
  }
};
} // namespace
