//===- Canonicalize.cpp - Canonicalization that keeps loops ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   scf.for %i = %c-100 to %c100 step %c1 : i8 { ... }
//
// has no trips for upstream's patterns, which take its span to be -56. Nor has
// an unsigned loop whose step looks negative. So such a constant is hidden:
//
//   %upper = llvm.freeze %c100 : i8
//   scf.for %i = %c-100 to %upper step %c1 : i8 { ... }
//
// Any rewrite may turn a bound into a constant, so this is done by patterns
// that run together with upstream's, and take precedence.
//
// The pattern that moves an scf.if into the body of an scf.while is left out.
// If the condition passes a result twice, it gives the second the wrong value.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Workarounds/Canonicalize.h"

#include "TPAL/Dialect/Transforms/Sharing.h"
#include "TPAL/Transforms/Workarounds/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_CANONICALIZEPASS
#include "TPAL/Transforms/Workarounds/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;

constexpr unsigned kAheadOfUpstream = 1000;

/// Returns the same number, as a value that only LLVM sees through.
static Value hideConstant(OpBuilder &builder, Location loc, OpFoldResult number,
                          Type type) {
  APInt bits =
      getConstantAPIntValue(number).value_or(std::pair<APInt, bool>()).first;
  Value constant = arith::ConstantIntOp::create(
      builder, loc, type.isIndex() ? builder.getI64Type() : type, bits);
  Value hidden = LLVM::FreezeOp::create(builder, loc, constant);
  return type.isIndex() ? arith::IndexCastOp::create(builder, loc, type, hidden)
                        : hidden;
}

/// Whether these are constants whose difference is too large for their type.
static bool spanOverflows(OpFoldResult lower, OpFoldResult upper) {
  auto low = getConstantAPIntValue(lower), high = getConstantAPIntValue(upper);
  return low && high && low->first.slt(high->first) &&
         (high->first - low->first).isNegative();
}

static LogicalResult guardFor(scf::ForOp loop, PatternRewriter &rewriter) {
  auto step = getConstantAPIntValue(loop.getStep());
  bool isUnsigned = loop.getUnsignedCmp();
  if (isUnsigned ? !step || !step->first.isNegative()
                 : !spanOverflows(loop.getLowerBound(), loop.getUpperBound()))
    return failure();
  OpOperand &misread =
      isUnsigned ? loop.getStepMutable() : loop.getUpperBoundMutable();
  Value hidden = hideConstant(rewriter, loop.getLoc(), misread.get(),
                              misread.get().getType());
  rewriter.modifyOpInPlace(loop, [&] { misread.set(hidden); });
  return success();
}

static void setUpperBounds(scf::ParallelOp loop,
                           ArrayRef<OpFoldResult> bounds) {
  loop.getUpperBoundMutable().assign(
      llvm::map_to_vector(bounds, llvm::CastTo<Value>));
}

static void setUpperBounds(scf::ForallOp loop, ArrayRef<OpFoldResult> bounds) {
  auto [constants, values] = decomposeMixedValues(bounds);
  loop.setStaticUpperBound(constants);
  loop.getDynamicUpperBoundMutable().assign(values);
}

template <typename Loop>
static LogicalResult guardParallel(Loop loop, PatternRewriter &rewriter) {
  auto lowers = loop.getLoopLowerBounds(), uppers = loop.getLoopUpperBounds();
  if (!lowers || !uppers)
    return failure();
  for (auto [lower, upper] : llvm::zip_equal(*lowers, *uppers)) {
    if (!spanOverflows(lower, upper))
      continue;
    upper =
        hideConstant(rewriter, loop.getLoc(), upper, rewriter.getIndexType());
    ArrayRef<OpFoldResult> bounds = *uppers;
    rewriter.modifyOpInPlace(loop, [&] { setUpperBounds(loop, bounds); });
    return success();
  }
  return failure();
}

/// Upstream would fold such a bound into the list of static ones, where it says
/// that the bound is the next operand.
static LogicalResult guardSentinel(scf::ForallOp loop,
                                   PatternRewriter &rewriter) {
  for (OpOperand &operand : loop->getOpOperands()) {
    if (getConstantIntValue(operand.get()) != ShapedType::kDynamic)
      continue;
    Value hidden = hideConstant(rewriter, loop.getLoc(), operand.get(),
                                rewriter.getIndexType());
    rewriter.modifyOpInPlace(loop, [&] { operand.set(hidden); });
    return success();
  }
  return failure();
}

namespace {
/// Upstream would fold these operands into the static lists too. It then
/// crashes on poison, and its verifier refuses the offset -1 of an empty view.
struct GuardSlice : OpInterfaceRewritePattern<OffsetSizeAndStrideOpInterface> {
  using Base::Base;

  LogicalResult matchAndRewrite(OffsetSizeAndStrideOpInterface slice,
                                PatternRewriter &rewriter) const override {
    for (OpOperand &operand : slice->getOpOperands()) {
      Value value = operand.get();
      std::optional<int64_t> number = getConstantIntValue(value);
      bool isMisread =
          number
              ? *number < 0 && (llvm::is_contained(slice.getOffsets(), value) ||
                                llvm::is_contained(slice.getSizes(), value))
              : value.getDefiningOp<ub::PoisonOp>() != nullptr;
      if (!value.getType().isIndex() || !isMisread)
        continue;
      Value hidden = hideConstant(rewriter, slice.getLoc(),
                                  rewriter.getIndexAttr(number.value_or(0)),
                                  value.getType());
      rewriter.modifyOpInPlace(slice, [&] { operand.set(hidden); });
      return success();
    }
    return failure();
  }
};
} // namespace

void tpal::populateLoopGuardPatterns(RewritePatternSet &patterns) {
  patterns.add(guardFor, kAheadOfUpstream);
  patterns.add(guardParallel<scf::ParallelOp>, kAheadOfUpstream);
  patterns.add(guardParallel<scf::ForallOp>, kAheadOfUpstream);
  patterns.add(guardSentinel, kAheadOfUpstream);
}

namespace {
/// Keeps a pattern from dissolving a loop with a guard or a view, or from
/// merging it into its parent. Either would hand those to another loop.
class SparingGuards : public RewritePattern {
public:
  explicit SparingGuards(std::unique_ptr<RewritePattern> pattern,
                         MLIRContext *context)
      : RewritePattern(scf::ParallelOp::getOperationName(),
                       pattern->getBenefit(), context),
        pattern(std::move(pattern)) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    auto loop = cast<scf::ParallelOp>(op);
    auto inner = dyn_cast<scf::ParallelOp>(loop.getBody()->front());
    if (tpal::needsOrder(loop) || (inner && tpal::needsOrder(inner)))
      return rewriter.notifyMatchFailure(op, "it has a guard or a view");
    return pattern->matchAndRewrite(op, rewriter);
  }

private:
  std::unique_ptr<RewritePattern> pattern;
};
} // namespace

FrozenRewritePatternSet
tpal::avoidFaultyPatterns(RewritePatternSet canonicalizations) {
  MLIRContext *context = canonicalizations.getContext();
  OperationName parallel(scf::ParallelOp::getOperationName(), context);
  for (std::unique_ptr<RewritePattern> &pattern :
       canonicalizations.getNativePatterns())
    if (pattern->getRootKind() == parallel)
      pattern = std::make_unique<SparingGuards>(std::move(pattern), context);
  llvm::erase_if(canonicalizations.getNativePatterns(), [](auto &pattern) {
    return pattern->getDebugName().ends_with("::WhileMoveIfDown");
  });
  populateLoopGuardPatterns(canonicalizations);
  canonicalizations.add<GuardSlice>(context, kAheadOfUpstream);
  return canonicalizations;
}

namespace {
struct CanonicalizePass : tpal::impl::CanonicalizePassBase<CanonicalizePass> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet all(context);
    for (Dialect *dialect : context->getLoadedDialects())
      dialect->getCanonicalizationPatterns(all);
    for (RegisteredOperationName name : context->getRegisteredOperations())
      name.getCanonicalizationPatterns(all, context);
    patterns = tpal::avoidFaultyPatterns(std::move(all));
    return success();
  }

  void runOnOperation() override {
    // As upstream, this is best effort: it need not converge.
    (void)applyPatternsGreedily(
        getOperation(), patterns,
        GreedyRewriteConfig()
            .setUseTopDownTraversal()
            .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Normal));
  }

private:
  FrozenRewritePatternSet patterns;
};
} // namespace
