//===- Utils.cpp - Shared by the input passes -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Utils.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SparseTensor/IR/SparseTensor.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::tpal;

static bool usesType(Operation *root, function_ref<bool(Type)> matches) {
  auto any = [&](TypeRange types) { return llvm::any_of(types, matches); };
  auto visit = [&](Operation *op) {
    auto function = dyn_cast<FunctionOpInterface>(op);
    bool found =
        function
            ? any(function.getArgumentTypes()) || any(function.getResultTypes())
            : any(op->getOperandTypes()) || any(op->getResultTypes());
    return found ? WalkResult::interrupt() : WalkResult::advance();
  };
  return root->walk(visit).wasInterrupted();
}

bool tpal::usesDialects(Operation *root, ArrayRef<StringRef> names) {
  auto visit = [&](Operation *op) {
    return llvm::is_contained(names, op->getName().getDialectNamespace())
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return root->walk(visit).wasInterrupted();
}

bool tpal::usesTensors(Operation *root) {
  return usesType(root, llvm::IsaPred<TensorType>);
}

bool tpal::usesSparseTensors(Operation *root) {
  return usesDialects(root, {"sparse_tensor"}) || usesType(root, [](Type type) {
           return sparse_tensor::getSparseTensorEncoding(type) != nullptr;
         });
}

Type tpal::withElement(Type type, Type element) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.clone(element) : element;
}

// The name travels in the location, which every rewrite passes on.
constexpr StringLiteral kWrittenNameKey = "tpal.written_as";

StringRef tpal::getWrittenName(Operation *op) {
  auto loc = op->getLoc()->findInstanceOf<FusedLocWith<DictionaryAttr>>();
  auto name =
      loc ? loc.getMetadata().getAs<StringAttr>(kWrittenNameKey) : nullptr;
  return name ? name.getValue() : op->getName().getStringRef();
}

void tpal::rememberWrittenName(Operation *op) {
  Builder builder(op);
  op->setLoc(builder.getFusedLoc(
      op->getLoc(), builder.getDictionaryAttr(builder.getNamedAttr(
                        kWrittenNameKey, op->getName().getIdentifier()))));
}

InFlightDiagnostic tpal::refuse(Operation *op) {
  return emitError(op->getLoc())
         << "'" << getWrittenName(op) << "' op cannot be lowered ";
}

InFlightDiagnostic tpal::remarkSerial(Location loc) {
  return emitRemark(loc, "loop stays serial: ");
}

static InFlightDiagnostic nameDimensions(InFlightDiagnostic remark,
                                         ArrayRef<unsigned> dims) {
  remark << (dims.size() == 1 ? "dimension d" : "dimensions d");
  llvm::interleave(dims, remark, ", d");
  remark << ": ";
  return remark;
}

InFlightDiagnostic tpal::remarkSerial(Location loc, ArrayRef<unsigned> dims) {
  return nameDimensions(remarkSerial(loc), dims);
}

InFlightDiagnostic tpal::remarkInOrder(Location loc, ArrayRef<unsigned> dims) {
  return nameDimensions(emitRemark(loc, "loop is faster in order: "), dims);
}

SmallVector<Value> tpal::createIndices(ImplicitLocOpBuilder &builder,
                                       AffineMap map,
                                       ArrayRef<Value> position) {
  SmallVector<Value> indices;
  for (AffineExpr index : map.getResults()) {
    SmallVector<OpFoldResult> operands(position.size(),
                                       builder.getIndexAttr(0));
    for (auto [dim, variable] : llvm::enumerate(position))
      if (index.isFunctionOfDim(dim))
        operands[dim] = variable;
    indices.push_back(getValueOrCreateConstantIndexOp(
        builder, builder.getLoc(),
        affine::makeComposedFoldedAffineApply(
            builder, builder.getLoc(),
            AffineMap::get(position.size(), 0, index), operands)));
  }
  return indices;
}

void tpal::buildIf(ImplicitLocOpBuilder &builder, Value condition,
                   function_ref<void()> buildThen,
                   function_ref<void()> buildElse) {
  if (std::optional<int64_t> known = getConstantIntValue(condition))
    return *known ? buildThen() : buildElse();
  OpBuilder::InsertionGuard guard(builder);
  auto branch = scf::IfOp::create(builder, condition, /*withElseRegion=*/true);
  builder.setInsertionPointToStart(branch.thenBlock());
  buildThen();
  builder.setInsertionPointToStart(branch.elseBlock());
  buildElse();
}

/// Returns the size of `memref` along `dim`, without a new op if there is one.
static Value getSize(OpBuilder &builder, Value memref, unsigned dim) {
  if (auto reshape = memref.getDefiningOp<ReshapeOp>())
    return reshape.getSizes()[dim];
  if (auto cast = memref.getDefiningOp<memref::CastOp>();
      cast && cast.getSource().getType().hasRank())
    return getSize(builder, cast.getSource(), dim);
  if (auto transpose = memref.getDefiningOp<memref::TransposeOp>())
    return getSize(builder, transpose.getIn(),
                   transpose.getPermutation().getDimPosition(dim));
  return builder.createOrFold<memref::DimOp>(memref.getLoc(), memref, dim);
}

Value tpal::createSourceIndex(OpBuilder &builder, BroadcastOp broadcast,
                              unsigned dim, Value index) {
  ImplicitLocOpBuilder ahead(broadcast.getLoc(), broadcast);
  Value source = broadcast.getSource();
  Value size = getSize(ahead, source, dim);
  Value target = broadcast.getSizes().take_back(
      broadcast.getSource().getType().getRank())[dim];
  if (size == target ||
      (size.getDefiningOp<memref::DimOp>() && target.getDefiningOp() &&
       OperationEquivalence::isEquivalentTo(
           size.getDefiningOp(), target.getDefiningOp(),
           OperationEquivalence::IgnoreLocations)))
    return index;
  // LLVM vectorises a loop for a factor of 1, and tests for that on entry.
  Value advances = ahead.createOrFold<arith::CmpIOp>(
      arith::CmpIPredicate::ne, size, arith::ConstantIndexOp::create(ahead, 1));
  return builder.createOrFold<arith::MulIOp>(
      broadcast.getLoc(), index,
      ahead.createOrFold<arith::IndexCastUIOp>(ahead.getIndexType(), advances));
}
