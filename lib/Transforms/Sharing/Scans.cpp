//===- Scans.cpp - Scans with a first pass --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The iterations are cut into blocks, which serial code runs in order. A thief
// cannot run a block, for want of its start. So it sums some, and its parent
// then leaps over those:
//
//   @scan(%begin, %end, %carry):
//     if it is one block: run it
//     tpal.par { @scan(%begin, %middle) }, { if stolen: sum each block of the
//                                            first part of [%middle, %end) }
//     if it was not stolen: @scan(%middle, %end)
//     else:
//       find the start of each summed block, from %carry
//       tpal.par { @scan(the second part) }, { scf.parallel: run the first }
//
// The second part is one worker's share. A block is summed at most once, and
// only if a worker was idle.
//
//===----------------------------------------------------------------------===//

#include "Scans.h"

#include "Arrays.h"
#include "TPAL/Dialect/Transforms/Closure.h"
#include "TPAL/Dialect/Transforms/LoopHints.h"
#include "TPAL/Dialect/Transforms/Passes.h"
#include "TPAL/Dialect/Transforms/Reductions.h"
#include "TPAL/Dialect/Transforms/Sharing.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "TPAL/Transforms/Sharing/Assumptions.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tpal;

using Values = SmallVector<Value>;

/// A block costs a call and a mark, and so is longer than a strip.
constexpr uint64_t kBlockEffort = 4 * kDefaultSerialEffort;
/// The work that pays for copying one element of an array in and out.
constexpr uint64_t kEffortPerElement = 1024;
/// A loop of unknown effort has about so many blocks, of at most so many
/// iterations. The second also keeps a float sum in the loop accurate.
constexpr uint64_t kFewBlocks = 256, kShortBlock = 32;

namespace {
/// An array that is scanned. Its *state* is its elements at some iteration, in
/// row-major order, in a flat buffer that may hold the states of many.
struct Cell {
  Value array;
  Update update;
  ArrayRef<Operation *> ops;
  /// Whether its results depend on how its values are grouped.
  bool rounds;
  Value size = nullptr;
};

class ScanBuilder {
public:
  ScanBuilder(const Plan &plan, const Slice &slice,
              SymbolTableCollection &symbols);

  SmallVector<Operation *> build(EffortAnalysis &efforts, uint64_t maxStrip);

private:
  Value chooseLength(EffortAnalysis &efforts, uint64_t maxStrip);
  /// Returns the share of the blocks that a parent runs while one thief sums.
  uint64_t getLeadDivisor() const;
  /// Whether no other output shows the order in which the blocks ran.
  bool mayReorderBlocks() const;

  /// Builds a loop over the iterations of `block`, on the given arrays.
  scf::ForOp buildIterations(Value block, ValueRange arrays,
                             bool withReductions, IRMapping &mapping);
  void buildBlock(Value block, ValueRange states, Value position);
  void buildSums(Value block, ValueRange totals, Value position);
  Values buildFirstPass(Value first, Value count);
  void buildStarts(ValueRange carries, ValueRange totals, Value count);
  void buildRecursion(func::FuncOp scan, func::FuncOp block);
  Values buildLong();

  /// Visits the indices of each element of `cell`, and its place in the state
  /// at `position`.
  void forEachSlot(const Cell &cell, Value position,
                   function_ref<void(ValueRange, Value)> createBody);
  Value createBuffer(Type element, Value size) {
    return memref::AllocOp::create(builder, OpFoldResult(size), element);
  }
  Value load(Value array, ValueRange indices = {}) {
    return memref::LoadOp::create(builder, array, indices);
  }
  void store(Value value, Value array, ValueRange indices = {}) {
    memref::StoreOp::create(builder, value, array, indices);
  }
  Value boolean(bool value) {
    return createBool(builder, builder.getLoc(), value);
  }
  void forEachBlock(Value count, function_ref<void(Value)> createBody);

  const Plan &plan;
  const Slice &slice;
  scf::ParallelOp loop;
  SymbolTable &symbolTable;
  Location loc;
  ImplicitLocOpBuilder builder;
  IndexBuilder index;
  LoopRange range;
  SmallVector<Cell> cells;
  SmallVector<Accumulation> reductions;
  Value trips, length;
  /// For each reduction, the result of each block.
  Values partials;
  SmallVector<Operation *> copies;
};
} // namespace

ScanBuilder::ScanBuilder(const Plan &plan, const Slice &slice,
                         SymbolTableCollection &symbols)
    : plan(plan), slice(slice),
      loop(cast<scf::ParallelOp>(plan.footprint.getScope())),
      symbolTable(symbols.getSymbolTable(loop->getParentOfType<ModuleOp>())),
      loc(loop.getLoc()), builder(loc, loop), index(builder, loc),
      range(getLoopRanges(loop).front()) {
  for (const Output &output : plan.outputs) {
    Update update(output.ops.front());
    if (output.hasScans && !output.isIndependent)
      cells.push_back({output.array, update, output.ops.getArrayRef(),
                       mayRound(update.getCombiner(), symbols),
                       createElementCount(builder, output.array)});
  }
  for (Region &reduction : getReduceOp(loop).getReductions())
    if (auto known = Accumulation::matchCombiner(reduction.front()))
      reductions.push_back(*known);
}

// What a float scan gives depends on this, so it may then depend on no option.
Value ScanBuilder::chooseLength(EffortAnalysis &efforts, uint64_t maxStrip) {
  Value one = index.constant(1), elements = index.constant(0);
  for (const Cell &cell : cells)
    elements = index.add(elements, cell.size);
  Value most;
  if (std::optional<Effort> effort = efforts.estimateIteration(loop)) {
    Value budget =
        index.max(index.constant(kBlockEffort),
                  index.mul(elements, index.constant(kEffortPerElement)));
    most = index.div(budget, index.effort(*effort, DescriptorAttr::kMaxEffort));
  } else {
    most = index.min(index.div(trips, index.constant(kFewBlocks)),
                     index.constant(kShortBlock));
    most = index.max(most, elements);
  }
  bool sumsFloats = llvm::any_of(loop.getResultTypes(), [](Type type) {
    return isa<ComplexType, FloatType>(getElementTypeOrSelf(type));
  });
  if (sumsFloats)
    most = index.min(most, index.max(index.constant(kShortBlock), elements));
  else if (maxStrip &&
           llvm::none_of(cells, [](Cell &cell) { return cell.rounds; }))
    most = index.min(most, index.constant(maxStrip));
  return index.max(most, one);
}

// If summing takes s times as long as running, the share s / (2 + s) keeps both
// busy. Only a sum of integers vectorises, and one of floats is no faster at
// all.
uint64_t ScanBuilder::getLeadDivisor() const {
  uint64_t divisor = 8;
  for (const Cell &cell : cells) {
    if (cell.rounds || !slice.isCheap())
      return 3;
    if (!isOneInteger(cell.size) || !cell.update.commutes())
      divisor = 5;
  }
  return divisor;
}

bool ScanBuilder::mayReorderBlocks() const {
  return llvm::all_of(plan.outputs, [](const Output &output) {
    std::optional<Update> update = output.getCommonUpdate();
    return output.hasScans || output.isIndependent ||
           (update && update->commutes() && !update->multipliesFloats());
  });
}

void ScanBuilder::forEachSlot(
    const Cell &cell, Value position,
    function_ref<void(ValueRange, Value)> createBody) {
  forEachElement(builder, cell.array, [&](ValueRange indices) {
    Value slot = position;
    for (auto [dim, each] : llvm::enumerate(indices))
      slot = index.add(
          index.mul(slot, builder.createOrFold<memref::DimOp>(cell.array, dim)),
          each);
    createBody(indices, slot);
  });
}

void ScanBuilder::forEachBlock(Value count,
                               function_ref<void(Value)> createBody) {
  auto blocks = scf::ParallelOp::create(builder, index.constant(0), count,
                                        index.constant(1));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(blocks.getBody());
  createBody(blocks.getInductionVars().front());
}

scf::ForOp ScanBuilder::buildIterations(Value block, ValueRange arrays,
                                        bool withReductions,
                                        IRMapping &mapping) {
  for (auto [cell, array] : llvm::zip_equal(cells, arrays))
    mapping.map(cell.array, array);
  Values identities;
  for (const Accumulation &reduction : reductions)
    if (withReductions)
      identities.push_back(reduction.createIdentity(builder, loc));
  Value begin = index.mul(block, length);
  Value end = index.min(index.add(begin, length), trips);
  auto iterate = [&](Value number, ValueRange sums) {
    mapping.map(loop.getInductionVars().front(),
                index.inductionValue(range, number));
    for (Operation &op : loop.getBody()->without_terminator())
      builder.clone(op, mapping);
    Values next;
    for (auto [sum, reduction, value] :
         llvm::zip(sums, reductions, getReduceOp(loop).getOperands()))
      next.push_back(reduction.createCombination(
          builder, loc, sum, mapping.lookupOrDefault(value)));
    return next;
  };
  copies.push_back(createFor(builder, loc, begin, end, index.constant(1),
                             identities, iterate));
  return cast<scf::ForOp>(copies.back());
}

// A float's results are its value at the start of the block, combined with the
// scan of the block alone. So they do not depend on who found that start.
void ScanBuilder::buildBlock(Value block, ValueRange states, Value position) {
  Values locals, starts;
  for (auto [cell, state] : llvm::zip_equal(cells, states)) {
    Value local = locals.emplace_back(
        createLike(builder, cell.array, /*mayUseStack=*/true));
    starts.push_back(cell.rounds ? load(state, position) : nullptr);
    forEachSlot(
        cell, position,
        [&, &cell = cell, state = state](ValueRange indices, Value slot) {
          store(cell.rounds ? cell.update.createIdentity(builder)
                            : load(state, slot),
                local, indices);
        });
  }
  IRMapping mapping;
  scf::ForOp iterations =
      buildIterations(block, locals, /*withReductions=*/true, mapping);
  for (auto [partial, result] :
       llvm::zip_equal(partials, iterations.getResults()))
    store(result, partial, block);

  for (auto [number, cell] : llvm::enumerate(cells)) {
    Value start = starts[number], local = locals[number],
          state = states[number];
    Update update = cell.update;
    for (Operation *op : start ? cell.ops : ArrayRef<Operation *>()) {
      OpBuilder after(builder.getContext());
      after.setInsertionPointAfter(mapping.lookup(op));
      for (Value result : mapping.lookup(op)->getResults()) {
        SmallVector<OpOperand *> uses(
            llvm::make_pointer_range(result.getUses()));
        Value whole = update.createCombination(after, start, result);
        for (OpOperand *use : uses)
          use->set(whole);
      }
    }
    forEachSlot(cell, position, [&](ValueRange indices, Value slot) {
      Value end = load(local, indices);
      store(start ? update.createCombination(builder, start, end) : end, state,
            slot);
    });
    destroyLike(builder, local, /*mayUseStack=*/true);
  }
}

/// `totals` has a buffer for each cell, and then for each cell without an
/// identity one that says which blocks have a total at all.
void ScanBuilder::buildSums(Value block, ValueRange totals, Value position) {
  Values locals, hasValues;
  for (const Cell &cell : cells) {
    locals.push_back(createLike(builder, cell.array, /*mayUseStack=*/true));
    if (cell.update.hasIdentity()) {
      createFill(builder, locals.back(), cell.update.createIdentity(builder));
      continue;
    }
    hasValues.push_back(memref::AllocaOp::create(
        builder, MemRefType::get({}, builder.getI1Type())));
    store(boolean(false), hasValues.back());
  }
  IRMapping mapping;
  buildIterations(block, locals, /*withReductions=*/false, mapping);
  slice.prune(mapping);

  unsigned numFlags = 0;
  for (auto [number, cell] : llvm::enumerate(cells)) {
    Value local = locals[number], total = totals[number];
    Value hasValue = cell.update.hasIdentity() ? nullptr : hasValues[numFlags];
    for (Operation *original : cell.ops) {
      Operation *op = mapping.lookup(original);
      OpBuilder::InsertionGuard guard(builder);
      builder.setInsertionPoint(op);
      ValueRange indices = op->getOperands().drop_front(2);
      auto combine = [&]() -> Values {
        Update::create(builder, op->getLoc(), /*isScan=*/false,
                       op->getOperand(0), op->getOperand(1), indices,
                       [&](OpBuilder &nested, Value lhs, Value rhs) {
                         return Update(op).createCombination(nested, lhs, rhs);
                       })
            .getOperation()
            ->setAttrs(op->getAttrs());
        return {};
      };
      auto begin = [&]() -> Values {
        store(op->getOperand(0), op->getOperand(1), indices);
        store(boolean(true), hasValue);
        return {};
      };
      createIf(builder, loc, hasValue ? load(hasValue) : boolean(true), combine,
               begin);
      op->replaceAllUsesWith(Values(op->getNumResults(), op->getOperand(0)));
      op->erase();
    }
    forEachSlot(cell, position, [&](ValueRange indices, Value slot) {
      store(load(local, indices), total, slot);
    });
    if (hasValue)
      store(load(hasValue), totals[cells.size() + numFlags++], position);
    destroyLike(builder, local, /*mayUseStack=*/true);
  }
}

Values ScanBuilder::buildFirstPass(Value first, Value count) {
  Values totals;
  for (const Cell &cell : cells)
    totals.push_back(createBuffer(cell.update.getValue().getType(),
                                  index.mul(count, cell.size)));
  for (const Cell &cell : cells)
    if (!cell.update.hasIdentity())
      totals.push_back(createBuffer(builder.getI1Type(), count));
  forEachBlock(count, [&](Value position) {
    buildSums(index.add(first, position), totals, position);
  });
  return totals;
}

/// Replaces each total with the state at the start of its block, and moves the
/// carries past them all.
void ScanBuilder::buildStarts(ValueRange carries, ValueRange totals,
                              Value count) {
  Value zero = index.constant(0), one = index.constant(1);
  unsigned numFlags = 0;
  for (auto [number, each] : llvm::enumerate(cells)) {
    const Cell &cell = each;
    Value carry = carries[number], total = totals[number];
    Value flags =
        cell.update.hasIdentity() ? nullptr : totals[cells.size() + numFlags++];
    createFor(builder, loc, zero, count, one, {}, [&](Value block, ValueRange) {
      createFor(builder, loc, zero, cell.size, one, {},
                [&](Value element, ValueRange) {
                  Value slot = index.add(index.mul(block, cell.size), element);
                  Value start = load(carry, element), own = load(total, slot);
                  store(start, total, slot);
                  auto advance = [&]() -> Values {
                    store(cell.update.createCombination(builder, start, own),
                          carry, element);
                    return {};
                  };
                  return createIf(builder, loc,
                                  flags ? load(flags, block) : boolean(true),
                                  advance, [] { return Values(); });
                });
      return Values();
    });
  }
}

void ScanBuilder::buildRecursion(func::FuncOp scan, func::FuncOp block) {
  Value begin = scan.getArgument(0), end = scan.getArgument(1);
  ValueRange carries = scan.getArguments().drop_front(2);
  Value one = index.constant(1);
  Values captures = Closure::close(block).captures;
  auto runBlock = [&](Value number, Value position,
                      ValueRange states) -> Values {
    func::CallOp::create(builder, block,
                         concat(concat({number, position}, states), captures));
    return {};
  };
  auto recur = [&](Value from, Value to) -> Values {
    func::CallOp::create(builder, scan, concat({from, to}, carries));
    return {};
  };

  auto split = [&]() -> Values {
    // While w - 1 thieves sum their (w - 1) / w of the rest, the parent has
    // time for this lead.
    Value two = index.constant(2);
    Value workers = index.add(index.max(ThievesOp::create(builder), one), one);
    Value lead = index.div(
        index.mul(index.sub(end, begin), two),
        index.add(index.mul(workers, index.constant(getLeadDivisor() - 1)),
                  two));
    Value middle = index.add(begin, index.max(lead, one));
    Value rest = index.sub(end, middle);
    Value count = index.sub(rest, index.ceilDiv(rest, workers));
    auto sumIfStolen = [&] {
      Value isUseful =
          arith::AndIOp::create(builder, StolenOp::create(builder),
                                index.less(index.constant(0), count));
      Values totals;
      return concat(
          isUseful,
          createIf(
              builder, loc, isUseful,
              [&] { return totals = buildFirstPass(middle, count); },
              [&] {
                return llvm::map_to_vector(totals, [&](Value each) -> Value {
                  return ub::PoisonOp::create(builder, each.getType());
                });
              }));
    };
    ValueRange results =
        createPar(
            builder, loc, [&] { return recur(begin, middle); }, sumIfStolen)
            .getResults();
    ValueRange totals = results.drop_front();
    auto leap = [&]() -> Values {
      buildStarts(carries, totals, count);
      auto runSummed = [&] {
        forEachBlock(count, [&](Value position) {
          runBlock(index.add(middle, position), position,
                   totals.take_front(cells.size()));
        });
        return Values();
      };
      auto runRest = [&] { return recur(index.add(middle, count), end); };
      // The thief has the summed blocks in its cache, and had best steal them
      // again.
      if (mayReorderBlocks())
        createPar(builder, loc, runRest, runSummed);
      else
        createPar(builder, loc, runSummed, runRest);
      for (Value total : totals)
        memref::DeallocOp::create(builder, total);
      return {};
    };
    return createIf(builder, loc, results.front(), leap,
                    [&] { return recur(middle, end); });
  };
  createIf(builder, loc, index.less(one, index.sub(end, begin)), split,
           [&] { return runBlock(begin, index.constant(0), carries); });
  func::ReturnOp::create(builder);
}

Values ScanBuilder::buildLong() {
  Value zero = index.constant(0), numBlocks = index.ceilDiv(trips, length);
  Values carries;
  for (const Cell &cell : cells) {
    Value carry = carries.emplace_back(
        createBuffer(cell.update.getValue().getType(), cell.size));
    forEachSlot(cell, zero, [&](ValueRange indices, Value slot) {
      store(load(cell.array, indices), carry, slot);
    });
  }
  for (Type type : loop.getResultTypes())
    partials.push_back(createBuffer(type, numBlocks));

  OpBuilder::InsertPoint here = builder.saveInsertionPoint();
  FunctionFactory functions(
      loop, loop->getParentOfType<FunctionOpInterface>().getName(),
      symbolTable);
  SmallVector<Type> inputs(2, builder.getIndexType());
  llvm::append_range(inputs, ValueRange(carries).getTypes());
  func::FuncOp block = functions.create(builder, "block", inputs, {});
  // Inlined, its loop would lose its unrolling to the loop over the blocks.
  block.setNoInline(true);
  block->setAttr("passthrough", builder.getStrArrayAttr({"noinline"}));
  buildBlock(block.getArgument(0), block.getArguments().drop_front(2),
             block.getArgument(1));
  func::ReturnOp::create(builder);
  func::FuncOp scan = functions.create(builder, "scan", inputs, {});
  buildRecursion(scan, block);
  builder.restoreInsertionPoint(here);
  Closure::close(scan).createCall(builder, concat({zero, numBlocks}, carries));

  for (auto [number, each] : llvm::enumerate(cells)) {
    const Cell &cell = each;
    Value carry = carries[number];
    // Other tasks may be using the elements that this loop does not.
    forEachSlot(cell, zero, [&](ValueRange indices, Value slot) {
      Value last = load(carry, slot);
      Value isNew =
          isOneInteger(cell.size)
              ? boolean(true)
              : createDiffers(builder, last, load(cell.array, indices));
      OpBuilder changed =
          scf::IfOp::create(builder, isNew).getThenBodyBuilder();
      memref::StoreOp::create(changed, loc, last, cell.array, indices);
    });
    memref::DeallocOp::create(builder, carry);
  }
  if (partials.empty())
    return {};
  auto total = scf::ParallelOp::create(builder, zero, numBlocks,
                                       index.constant(1), loop.getInitVals());
  builder.setInsertionPointToStart(total.getBody());
  Values values = llvm::map_to_vector(partials, [&](Value each) {
    return load(each, total.getInductionVars());
  });
  builder.clone(*getReduceOp(loop))->setOperands(values);
  builder.setInsertionPointAfter(total);
  for (Value partial : partials)
    memref::DeallocOp::create(builder, partial);
  return total.getResults();
}

SmallVector<Operation *> ScanBuilder::build(EffortAnalysis &efforts,
                                            uint64_t maxStrip) {
  trips = index.tripCount(range);
  length = chooseLength(efforts, maxStrip);
  // Even serial code keeps the cells apart, so the guards cannot wait for a
  // beat.
  SmallVector<GuardOp> guards(loop.getOps<GuardOp>());
  Value isLong = index.less(length, trips);
  auto test = [&]() -> Values {
    Value holds = createPermission(builder, guards, trips, {});
    return {builder.createOrFold<arith::AndIOp>(
        holds, createTest(builder, plan.assumptions, plan.footprint))};
  };
  Value isAllowed = createIf(builder, loc, isLong, test, [&] {
                      return Values{isLong};
                    }).front();
  for (GuardOp guard : guards)
    guard.erase();

  auto buildShort = [&]() -> Values {
    auto copy = cast<scf::ParallelOp>(builder.clone(*loop));
    copies.push_back(convertToForNest(copy));
    return copies.back()->getResults();
  };
  loop.replaceAllUsesWith(createIf(
      builder, loc, isAllowed, [&] { return buildLong(); }, buildShort));
  loop.erase();
  return copies;
}

SmallVector<Operation *> tpal::expandScans(const Plan &plan, const Slice &slice,
                                           EffortAnalysis &efforts,
                                           SymbolTableCollection &symbols,
                                           uint64_t maxStrip) {
  return ScanBuilder(plan, slice, symbols).build(efforts, maxStrip);
}
