//===- TileContractions.cpp - Tiles for caches and registers --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A matrix product, or anything like one, becomes
//
//   scf.parallel (%block of rows, %line of columns) {
//     scf.for %box of the reduction {
//       %panel = B[%box, %line]                  // Stays in the cache.
//       scf.parallel (%rows in %block) {
//         %tile = C[%rows, %line]                // Stays in registers.
//         scf.for %k in %box {
//           linalg.generic ins(A[%rows[0], %k], %panel[%k]) outs(%tile[0])
//           linalg.generic ins(A[%rows[1], %k], %panel[%k]) outs(%tile[1])
//           ...
//         }
//         C[%rows, %line] = %tile
//       } {tpal.register_tiles}
//     }
//   }
//
// The panel and the tile are dense and of a fixed width, so layouts and
// remainders concern only the copies. All row dimensions share one range, as do
// the pixels of a convolution. Each result sees its terms in the serial order.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Tiling/Passes.h"

#include "Contraction.h"
#include "TPAL/Transforms/Utils.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_TILECONTRACTIONSPASS
#include "TPAL/Transforms/Tiling/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;
using linalg::LinalgOp;

/// A tile is this many rows of one cache line each. With AVX2 that is eight
/// registers: enough to hide an addition's latency, with room for the operands.
constexpr int64_t kTileRows = 4;
constexpr int64_t kLineBytes = 64;

/// Lines in a panel. It takes half of a first-level cache of 32 KiB.
constexpr int64_t kPanelDepth = 256;

/// The most tiles that share a panel. More repay its copy better, but push the
/// rows' inputs out of the second-level cache.
constexpr int64_t kMaxBlockTiles = 64;

/// Blocks shrink until there are this many. With fewer tiles than that, the op
/// is left to a lowering that can share out single rows, or the reduction.
constexpr int64_t kMinBlocks = 8;

/// With fewer columns, too many lanes would idle.
constexpr int64_t kMinColumns = 4;

/// Returns how many of the op's widest elements, taken to have at least 32
/// bits, fill a line.
static int64_t getLineWidth(LinalgOp op) {
  unsigned bits = 32;
  for (Type type : op.getBlock()->getArgumentTypes())
    bits = std::max(bits, type.isIndex() ? IndexType::kInternalStorageBitWidth
                                         : type.getIntOrFloatBitWidth());
  return kLineBytes * CHAR_BIT / bits;
}

/// Whether a step in `dim` leads to the operand's next element in memory.
static bool isContiguous(LinalgOp op, OpOperand &operand, unsigned dim) {
  AffineMap map = op.getMatchingIndexingMap(&operand);
  unsigned last = map.getNumResults() - 1;
  AffineExpr rest =
      map.getResult(last) - getAffineDimExpr(dim, op.getContext());
  return cast<MemRefType>(operand.get().getType()).isLastDimUnitStride() &&
         !map.dropResult(last).isFunctionOfDim(dim) &&
         !simplifyAffineExpr(rest, map.getNumDims(), 0).isFunctionOfDim(dim);
}

namespace {
/// Builds the tiled loops of one op.
class TileBuilder {
public:
  TileBuilder(LinalgOp op, const Contraction &roles);

  /// Returns false, and leaves the op, if it is known to be too small.
  bool build();

private:
  /// A value for each of the op's dimensions that has a loop yet.
  using Position = SmallVector<Value>;
  using BodyFn = function_ref<void()>;

  /// A part of the reduction that is consecutive in the serial order.
  struct Box {
    SmallVector<Value> starts, sizes;
  };

  void buildBlocks();
  void buildBlock(Value firstTile, Value endTile);
  Value createPanel(OpOperand &input, const Box &box);
  void buildTile(Value firstRow, const Box &box, ArrayRef<Value> panels);
  void buildStep(const Position &at, ArrayRef<Value> lines, Value results);
  void copyTile(Value tile, Value firstRow, ArrayRef<Position> rows,
                bool isLoad);

  /// Calls `buildBody` with the position in each of `rows`, and the line of the
  /// panels, of one point of the box.
  void buildBoxLoops(const Box &box, MutableArrayRef<Position> rows,
                     function_ref<void(Value)> buildBody);
  /// Builds `buildVectors` for the whole lines of an operand that lies along
  /// them, and `buildScalars` for all else.
  void buildCopy(OpOperand &operand, BodyFn buildVectors, BodyFn buildScalars);

  Position locateRow(Value row);
  Value createBuffer(int64_t numLines, OpOperand &operand);
  Value createLine(Value buffer, Value number);
  VectorType getLineType(Value buffer) const {
    return VectorType::get(width, getElementTypeOrSelf(buffer));
  }
  SmallVector<Value> getIndices(OpOperand &operand, const Position &at) {
    return createIndices(builder, op.getMatchingIndexingMap(&operand), at);
  }

  /// These create a loop, move the builder into it, and return its variable.
  Value enterFor(Value upper, Value step);
  Value enterFor(Value upper) { return enterFor(upper, constant(1)); }

  Value constant(int64_t value) {
    return arith::ConstantIndexOp::create(builder, value);
  }
  template <typename Op>
  Value fold(Value lhs, Value rhs) {
    return builder.createOrFold<Op>(lhs, rhs);
  }
  Value add(Value lhs, Value rhs) { return fold<arith::AddIOp>(lhs, rhs); }
  Value sub(Value lhs, Value rhs) { return fold<arith::SubIOp>(lhs, rhs); }
  Value mul(Value lhs, Value rhs) { return fold<arith::MulIOp>(lhs, rhs); }
  Value min(Value lhs, Value rhs) { return fold<arith::MinSIOp>(lhs, rhs); }
  Value max(Value lhs, Value rhs) { return fold<arith::MaxSIOp>(lhs, rhs); }
  Value ceilDiv(Value lhs, Value rhs) {
    return fold<arith::DivUIOp>(add(lhs, sub(rhs, constant(1))), rhs);
  }
  Value isAtLeast(Value lhs, int64_t rhs) {
    return builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::sge, lhs,
                                               constant(rhs));
  }
  Value multiplyExtents(ArrayRef<unsigned> dims);

  LinalgOp op;
  const Contraction &roles;
  ImplicitLocOpBuilder builder;
  /// The elements in a line.
  int64_t width;
  SmallVector<Value> extents;
  Value numRows, numRowTiles;
  /// The lines of columns, over all batches.
  Value numLines;

  /// The batch and the first column of the current block, and its columns.
  Position block;
  Value blockColumns;
};
} // namespace

TileBuilder::TileBuilder(LinalgOp op, const Contraction &roles)
    : op(op), roles(roles), builder(op.getLoc(), op), width(getLineWidth(op)),
      block(op.getNumLoops()) {
  for (auto [range, known] : llvm::zip_equal(
           op.createLoopRanges(builder, op.getLoc()), op.getStaticLoopRanges()))
    extents.push_back(ShapedType::isStatic(known)
                          ? constant(known)
                          : getValueOrCreateConstantIndexOp(
                                builder, op.getLoc(), range.size));
  numRows = multiplyExtents(roles.rows);
  numRowTiles = ceilDiv(numRows, constant(kTileRows));
  numLines = mul(multiplyExtents(roles.batches),
                 ceilDiv(extents[roles.column], constant(width)));
}

//===----------------------------------------------------------------------===//
// Loops and indices
//===----------------------------------------------------------------------===//

Value TileBuilder::multiplyExtents(ArrayRef<unsigned> dims) {
  Value product = constant(1);
  for (unsigned dim : dims)
    product = mul(extents[dim], product);
  return product;
}

Value TileBuilder::enterFor(Value upper, Value step) {
  auto loop = scf::ForOp::create(builder, constant(0), upper, step);
  builder.setInsertionPointToStart(loop.getBody());
  return loop.getInductionVar();
}

void TileBuilder::buildBoxLoops(const Box &box, MutableArrayRef<Position> rows,
                                function_ref<void(Value)> buildBody) {
  OpBuilder::InsertionGuard guard(builder);
  Value line = constant(0);
  for (auto [dim, start, size] :
       llvm::zip_equal(roles.reductions, box.starts, box.sizes)) {
    Value offset = enterFor(size);
    line = add(offset, mul(size, line));
    Value index = add(start, offset);
    for (Position &row : rows)
      row[dim] = index;
  }
  buildBody(line);
}

TileBuilder::Position TileBuilder::locateRow(Value row) {
  Position at = block;
  for (unsigned dim : llvm::reverse(llvm::drop_begin(roles.rows))) {
    at[dim] = fold<arith::RemUIOp>(row, extents[dim]);
    row = fold<arith::DivUIOp>(row, extents[dim]);
  }
  at[roles.rows.front()] = row;
  return at;
}

//===----------------------------------------------------------------------===//
// Copies
//===----------------------------------------------------------------------===//

Value TileBuilder::createBuffer(int64_t numLines, OpOperand &operand) {
  return memref::AllocaOp::create(
      builder,
      MemRefType::get({numLines, width}, getElementTypeOrSelf(operand.get())),
      builder.getI64IntegerAttr(kLineBytes));
}

Value TileBuilder::createLine(Value buffer, Value number) {
  OpFoldResult zero = builder.getIndexAttr(0), one = builder.getIndexAttr(1);
  SmallVector<OpFoldResult> offsets{getAsOpFoldResult(number), zero},
      sizes{one, builder.getIndexAttr(width)}, strides{one, one};
  MemRefType type = memref::SubViewOp::inferRankReducedResultType(
      width, cast<MemRefType>(buffer.getType()), offsets, sizes, strides);
  return memref::SubViewOp::create(builder, type, buffer, offsets, sizes,
                                   strides);
}

void TileBuilder::buildCopy(OpOperand &operand, BodyFn buildVectors,
                            BodyFn buildScalars) {
  OpBuilder::InsertionGuard guard(builder);
  if (!isContiguous(op, operand, roles.column))
    return buildScalars();
  buildIf(builder, isAtLeast(blockColumns, width), buildVectors, buildScalars);
}

Value TileBuilder::createPanel(OpOperand &input, const Box &box) {
  Value panel = createBuffer(kPanelDepth, input);
  Position at = block;
  auto copyVectors = [&] {
    buildBoxLoops(box, at, [&](Value line) {
      Value elements = vector::LoadOp::create(
          builder, getLineType(panel), input.get(), getIndices(input, at));
      vector::StoreOp::create(builder, elements, panel,
                              ValueRange{line, constant(0)});
    });
  };
  // Idle lanes repeat the last column; stale bits might be slow subnormals.
  auto copyScalars = [&] {
    Value lane = enterFor(constant(width));
    at[roles.column] =
        add(block[roles.column], min(lane, sub(blockColumns, constant(1))));
    buildBoxLoops(box, at, [&](Value line) {
      Value element =
          memref::LoadOp::create(builder, input.get(), getIndices(input, at));
      memref::StoreOp::create(builder, element, panel, ValueRange{line, lane});
    });
  };
  buildCopy(input, copyVectors, copyScalars);
  return panel;
}

void TileBuilder::copyTile(Value tile, Value firstRow, ArrayRef<Position> rows,
                           bool isLoad) {
  OpOperand &output = *op.getDpsInitOperand(0);
  VectorType lineType = getLineType(tile);
  struct Place {
    Value buffer;
    SmallVector<Value> indices;
  };
  auto getEnds = [&](const Position &at, Value row, Value lane) {
    Place outer{output.get(), getIndices(output, at)}, inner{tile, {row, lane}};
    return isLoad ? std::pair(outer, inner) : std::pair(inner, outer);
  };

  auto copyVectors = [&] {
    for (auto [row, at] : llvm::enumerate(rows)) {
      Value number = constant(static_cast<int64_t>(row));
      auto [from, to] = getEnds(at, number, constant(0));
      Value elements =
          vector::LoadOp::create(builder, lineType, from.buffer, from.indices);
      vector::StoreOp::create(builder, elements, to.buffer, to.indices);
    }
  };
  auto copyScalars = [&] {
    if (isLoad) {
      Value zeros =
          arith::ConstantOp::create(builder, builder.getZeroAttr(lineType));
      for (int64_t row : llvm::seq(kTileRows))
        vector::StoreOp::create(builder, zeros, tile,
                                ValueRange{constant(row), constant(0)});
    }
    Value row = enterFor(min(sub(numRows, firstRow), constant(kTileRows)));
    Position at = locateRow(add(firstRow, row));
    Value lane = enterFor(blockColumns);
    at[roles.column] = add(block[roles.column], lane);
    auto [from, to] = getEnds(at, row, lane);
    Value element = memref::LoadOp::create(builder, from.buffer, from.indices);
    memref::StoreOp::create(builder, element, to.buffer, to.indices);
  };
  buildCopy(output, copyVectors, copyScalars);
}

//===----------------------------------------------------------------------===//
// Tiles
//===----------------------------------------------------------------------===//

/// Applies the op's body to one line of results.
void TileBuilder::buildStep(const Position &at, ArrayRef<Value> lines,
                            Value results) {
  AffineMap alongLine = builder.getDimIdentityMap();
  SmallVector<Value> inputs;
  SmallVector<AffineMap> maps;
  const Value *line = lines.begin();
  for (OpOperand *input : op.getDpsInputOperands()) {
    bool isPacked = llvm::is_contained(roles.columnInputs, input);
    maps.push_back(isPacked ? alongLine : alongLine.dropResult(0));
    if (isPacked)
      inputs.push_back(*line++);
    else if (op.isScalar(input))
      inputs.push_back(input->get());
    else
      inputs.push_back(memref::LoadOp::create(builder, input->get(),
                                              getIndices(*input, at)));
  }
  maps.push_back(alongLine);
  auto step = linalg::GenericOp::create(builder, inputs, results, maps,
                                        utils::IteratorType::parallel);
  IRMapping mapping;
  op->getRegion(0).cloneInto(&step.getRegion(), mapping);
}

void TileBuilder::buildTile(Value firstRow, const Box &box,
                            ArrayRef<Value> panels) {
  // Rows past the end repeat the last one, and store the same results again.
  Value lastRow = sub(numRows, constant(1));
  bool isWhole = getConstantIntValue(numRows).value_or(1) % kTileRows == 0;
  SmallVector<Position> rows;
  for (int64_t offset : llvm::seq(kTileRows)) {
    Value row = add(firstRow, constant(offset));
    rows.push_back(locateRow(isWhole ? row : min(row, lastRow)));
  }

  Value tile = createBuffer(kTileRows, *op.getDpsInitOperand(0));
  copyTile(tile, firstRow, rows, /*isLoad=*/true);
  buildBoxLoops(box, rows, [&](Value line) {
    auto lines = llvm::map_to_vector(
        panels, [&](Value panel) { return createLine(panel, line); });
    for (int64_t row : llvm::seq(kTileRows))
      buildStep(rows[row], lines, createLine(tile, constant(row)));
  });
  copyTile(tile, firstRow, rows, /*isLoad=*/false);
}

void TileBuilder::buildBlock(Value firstTile, Value endTile) {
  // A box takes inner dimensions whole while they fit.
  SmallVector<Value> lengths(op.getNumLoops());
  Value room = constant(kPanelDepth);
  for (unsigned dim : llvm::reverse(roles.reductions)) {
    lengths[dim] = room;
    room =
        fold<arith::DivUIOp>(room, max(min(extents[dim], room), constant(1)));
  }
  Box box;
  for (unsigned dim : roles.reductions) {
    Value start = enterFor(extents[dim], lengths[dim]);
    box.starts.push_back(start);
    box.sizes.push_back(min(sub(extents[dim], start), lengths[dim]));
  }

  auto panels = llvm::map_to_vector(roles.columnInputs, [&](OpOperand *input) {
    return createPanel(*input, box);
  });
  auto tiles =
      scf::ParallelOp::create(builder, firstTile, endTile, constant(1));
  tiles->setAttr(kRegisterTilesAttrName, builder.getUnitAttr());
  builder.setInsertionPointToStart(tiles.getBody());
  buildTile(mul(tiles.getInductionVars().front(), constant(kTileRows)), box,
            panels);
}

void TileBuilder::buildBlocks() {
  Value numBlocks = max(ceilDiv(numRowTiles, constant(kMaxBlockTiles)),
                        ceilDiv(constant(kMinBlocks), numLines));
  Value blockTiles = ceilDiv(numRowTiles, numBlocks);

  // Columns go innermost, so that successive blocks read the same rows.
  Value numColumns = extents[roles.column];
  auto uppers = llvm::map_to_vector(roles.batches,
                                    [&](unsigned dim) { return extents[dim]; });
  SmallVector<Value> steps(uppers.size(), constant(1));
  uppers.append({numRowTiles, numColumns});
  steps.append({blockTiles, constant(width)});
  auto blocks = scf::ParallelOp::create(
      builder, SmallVector<Value>(uppers.size(), constant(0)), uppers, steps);
  builder.setInsertionPointToStart(blocks.getBody());

  SmallVector<Value> variables = blocks.getInductionVars();
  block[roles.column] = variables.pop_back_val();
  Value firstTile = variables.pop_back_val();
  for (auto [dim, variable] : llvm::zip_equal(roles.batches, variables))
    block[dim] = variable;
  blockColumns = constant(width);
  if (getConstantIntValue(numColumns).value_or(1) % width != 0)
    blockColumns = min(sub(numColumns, block[roles.column]), blockColumns);
  buildBlock(firstTile, min(add(firstTile, blockTiles), numRowTiles));
}

bool TileBuilder::build() {
  Value pays = isAtLeast(mul(numRowTiles, numLines), kMinBlocks);
  pays = fold<arith::AndIOp>(pays, isAtLeast(numRows, kTileRows));
  pays =
      fold<arith::AndIOp>(pays, isAtLeast(extents[roles.column], kMinColumns));
  if (isZeroInteger(pays))
    return false;

  remarkInOrder(op.getLoc(), roles.reductions)
      << "a tile of " << kTileRows << "x" << width
      << " results accumulates in registers"
      << (getConstantIntValue(pays) ? "" : ", unless the shape is too small");
  buildIf(builder, pays, [&] { buildBlocks(); }, [&] { builder.clone(*op); });
  op->erase();
  return true;
}

namespace {
struct TileContractionsPass
    : tpal::impl::TileContractionsPassBase<TileContractionsPass> {
  void runOnOperation() override {
    SymbolTableCollection symbols;
    getOperation().walk([&](LinalgOp op) {
      if (std::optional<Contraction> roles = Contraction::match(op, symbols))
        numTiled += TileBuilder(op, *roles).build();
    });
  }
};
} // namespace
