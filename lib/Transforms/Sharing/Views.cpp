//===- Views.cpp - What a stolen task updates -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Views.h"

#include "Arrays.h"
#include "TPAL/Dialect/Transforms/Closure.h"
#include "TPAL/Dialect/Transforms/Sharing.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "TPAL/Transforms/Sharing/Assumptions.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tpal;

using Values = SmallVector<Value>;

/// Filling and merging so many elements takes no longer than a steal does.
constexpr int64_t kFreeElements = 1024;
/// Where nothing tells the work of a task, these take about one period.
constexpr int64_t kAffordableElements = 16384;
/// The work that pays for each further element.
constexpr uint64_t kWorkPerElement = 4;
/// A log would only slow down an iteration of less effort.
constexpr uint64_t kMinLoggedEffort = 64;

namespace {
enum class ViewKind {
  /// The array itself, unless that is a log.
  Same,
  /// A private array. A task that is too small for one is not made.
  Dense,
  /// A private array if the task is large enough, and else a log.
  DenseOrLog,
  Log
};
} // namespace

static std::optional<Effort> estimateIteration(Operation *scope,
                                               EffortAnalysis &efforts) {
  return isa<ParOp>(scope) ? std::nullopt : efforts.estimateIteration(scope);
}

static int64_t getFreeElements(const std::optional<Effort> &effort) {
  return effort ? kFreeElements : kAffordableElements;
}

static ViewKind chooseKind(const Output &output,
                           const std::optional<Effort> &effort) {
  if (output.isIndependent)
    return ViewKind::Same;
  std::optional<Update> update = output.getCommonUpdate();
  if (output.hasScans || !update || !update->hasIdentity() ||
      update->multipliesFloats())
    return ViewKind::Log;
  auto type = cast<MemRefType>(output.array.getType());
  if ((type.hasStaticShape() &&
       type.getNumElements() <= getFreeElements(effort)) ||
      (effort && effort->isStatic() && effort->fixed < kMinLoggedEffort))
    return ViewKind::Dense;
  return ViewKind::DenseOrLog;
}

Deferral tpal::getNeededDeferral(Operation *scope, const Output &output,
                                 EffortAnalysis &efforts) {
  ViewKind kind = chooseKind(output, estimateIteration(scope, efforts));
  bool mayBeLog = kind == ViewKind::Log || kind == ViewKind::DenseOrLog;
  Deferral deferral = mayBeLog ? Deferral::Combined : Deferral::Never;
  std::optional<Update> update = output.getCommonUpdate();
  if (mayBeLog && (output.hasScans || !update || update->multipliesFloats()))
    deferral = Deferral::InOrder;
  return deferral;
}

/// Builds whether `work` pays for a private copy of `array`.
static Value createPays(ImplicitLocOpBuilder &builder, Value array, Value work,
                        int64_t freeElements) {
  IndexBuilder index(builder, builder.getLoc());
  Value affordable = index.add(index.div(work, index.constant(kWorkPerElement)),
                               index.constant(freeElements + 1));
  return index.less(createElementCount(builder, array), affordable);
}

static void buildView(ImplicitLocOpBuilder &builder, ViewOp op,
                      const Output &output,
                      const std::optional<Effort> &effort) {
  Location loc = op.getLoc();
  // The regions get the parent's view as an argument. A use of the original
  // could be folded through a cast, and would then bypass that view.
  Value array;
  auto startRegion = [&](Region &region, Type first) {
    Block *block =
        builder.createBlock(&region, {}, {first, op.getType()}, {loc, loc});
    array = block->getArgument(1);
    return block->getArgument(0);
  };
  ViewKind kind = chooseKind(output, effort);
  bool mayFindLog = llvm::any_of(output.ops, [](Operation *each) {
    return getDeferral(each) != Deferral::Never;
  });
  auto boolean = [&](bool value) {
    return createBool(builder, builder.getLoc(), value);
  };
  auto isLog = [&](Value memref) {
    return kind == ViewKind::Log || !mayFindLog
               ? boolean(kind == ViewKind::Log)
               : IsLogOp::create(builder, memref);
  };
  Update update(output.ops.front());

  Value work = startRegion(op.getMake(), builder.getIndexType());
  Value needsLog = isLog(array);
  if (kind == ViewKind::DenseOrLog)
    needsLog = arith::SelectOp::create(
        builder, createPays(builder, array, work, getFreeElements(effort)),
        needsLog, boolean(true));
  auto open = [&]() -> Values { return {LogOpenOp::create(builder, array)}; };
  auto allocate = [&]() -> Values {
    if (kind == ViewKind::Same)
      return {array};
    Value own = createLike(builder, array);
    createFill(builder, own, update.createIdentity(builder));
    return {own};
  };
  YieldOp::create(builder, createIf(builder, loc, needsLog, open, allocate));

  Value view = startRegion(op.getMerge(), op.getType());
  auto close = [&]() -> Values {
    LogCloseOp::create(builder, view, array);
    return {};
  };
  auto merge = [&]() -> Values {
    if (kind == ViewKind::Same)
      return {};
    forEachChanged(
        builder, view, update.createIdentity(builder),
        [&](Value element, ValueRange indices) {
          Value earlier = memref::LoadOp::create(builder, array, indices);
          memref::StoreOp::create(
              builder, update.createCombination(builder, earlier, element),
              array, indices);
        });
    destroyLike(builder, view);
    return {};
  };
  createIf(builder, loc, isLog(view), close, merge);
  YieldOp::create(builder);
}

void tpal::attachViews(const Plan &plan, EffortAnalysis &efforts) {
  Operation *scope = plan.footprint.getScope();
  Block &part = scope->getRegions().back().front();
  ImplicitLocOpBuilder builder(scope->getLoc(), scope);
  IndexBuilder index(builder, scope->getLoc());
  std::optional<Effort> effort = estimateIteration(scope, efforts);
  Value weight = effort
                     ? index.effort(*effort, DescriptorAttr::kMaxEffort)
                     : index.constant(isa<ParOp>(scope) ? 0 : kWorkPerElement);

  if (!plan.assumptions.empty())
    addGuard(part, weight, [&](ImplicitLocOpBuilder &test, Value) {
      return createTest(test, plan.assumptions, plan.footprint);
    });
  for (const Output &output : plan.outputs) {
    Value array = output.array;
    auto type = cast<MemRefType>(array.getType());
    if (chooseKind(output, effort) == ViewKind::Dense &&
        !(type.hasStaticShape() &&
          type.getNumElements() <= getFreeElements(effort)))
      addGuard(part, weight, [&](ImplicitLocOpBuilder &test, Value work) {
        return createPays(test, array, work, getFreeElements(effort));
      });
    builder.setInsertionPointToStart(&part);
    auto view = ViewOp::create(builder, array, weight);
    array.replaceUsesWithIf(view, [&](OpOperand &use) {
      Operation *user = part.findAncestorOpInBlock(*use.getOwner());
      return user && !isForPromotion(user);
    });
    buildView(builder, view, output, effort);
  }
}

/// Returns what tells an element from the others of its buffer.
static Value createKey(ImplicitLocOpBuilder &builder, Update update) {
  IndexBuilder index(builder, builder.getLoc());
  auto layout = memref::ExtractStridedMetadataOp::create(
      builder, update.getArray().get());
  Value key = layout.getOffset();
  for (auto [each, stride] :
       llvm::zip_equal(update.getIndices(), layout.getStrides()))
    key = index.add(key, index.mul(each.get(), stride));
  return key;
}

void tpal::lowerUpdate(Operation *op, SymbolTable &symbols) {
  std::optional<SmallVector<Operation *>> deferred;
  if (getDeferral(op) != Deferral::Never)
    deferred = findDeferredOps(op);
  if (!deferred)
    return expandUpdate(op);

  Update update(op);
  Value value = update.getValue(), array = update.getArray().get();
  Type type = value.getType();
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  FunctionFactory functions(
      op, op->getParentOfType<FunctionOpInterface>().getName(), symbols);
  func::FuncOp later = functions.create(builder, "deferred", type, {});
  IRMapping mapping;
  for (Operation *member : *deferred)
    builder.clone(*member, mapping);
  func::ReturnOp::create(builder);
  mapping.lookup(op)->setOperand(0, later.getArgument(0));
  expandUpdate(mapping.lookup(op));
  Values operands = concat(value, Closure::close(later).captures);

  FlatSymbolRefAttr combiner;
  if (getDeferral(op) == Deferral::Combined) {
    func::FuncOp function =
        functions.create(builder, "combiner", {type, type}, type);
    func::ReturnOp::create(
        builder, update.createCombination(builder, function.getArgument(0),
                                          function.getArgument(1)));
    combiner = SymbolRefAttr::get(function);
  }

  builder.setInsertionPointAfter(deferred->back());
  auto branch = scf::IfOp::create(builder, IsLogOp::create(builder, array),
                                  /*withElseRegion=*/true);
  builder.setInsertionPointToStart(branch.thenBlock());
  DeferOp::create(builder, array, SymbolRefAttr::get(later), operands,
                  combiner ? createKey(builder, update) : nullptr, combiner);
  for (Operation *member : *deferred)
    member->moveBefore(branch.elseYield());
  expandUpdate(op);
}

void tpal::lowerPostedCall(func::CallOp call) {
  if (getDeferral(call) == Deferral::Never)
    return;
  ImplicitLocOpBuilder builder(call.getLoc(), call);
  Value container = call.getOperand(0);
  auto branch = scf::IfOp::create(builder, IsLogOp::create(builder, container),
                                  /*withElseRegion=*/true);
  builder.setInsertionPointToStart(branch.thenBlock());
  DeferOp::create(builder, container, call.getCalleeAttr(), call.getOperands(),
                  /*key=*/nullptr, /*combiner=*/nullptr);
  call->moveBefore(branch.elseYield());
}
