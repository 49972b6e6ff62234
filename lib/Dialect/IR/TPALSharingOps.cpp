//===- TPALSharingOps.cpp - Ops for shared outputs ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OpSupport.h"

#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::tpal;

//===----------------------------------------------------------------------===//
// Syntax
//===----------------------------------------------------------------------===//

ParseResult tpal::parseCombiner(OpAsmParser &parser, Region &combiner,
                                Type memrefType) {
  if (OptionalParseResult region = parser.parseOptionalRegion(combiner);
      region.has_value())
    return *region;
  Location loc = parser.getEncodedSourceLoc(parser.getCurrentLocation());
  std::optional<OperationName> name = parser.parseCustomOperationName();
  if (!name)
    return failure();
  Type element = cast<MemRefType>(memrefType).getElementType();
  OpBuilder builder(parser.getContext());
  Block *body =
      builder.createBlock(&combiner, {}, {element, element}, {loc, loc});
  OperationState state(loc, *name, body->getArguments(), element);
  YieldOp::create(builder, loc, builder.create(state)->getResults());
  return success();
}

/// Whether `body` is just what the name of its first op parses as.
static bool isNamedOp(Block &body) {
  Operation &first = body.front();
  auto flagged = dyn_cast<arith::ArithFastMathInterface>(first);
  auto wrapping = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(first);
  return llvm::hasNItems(body, 2) &&
         isa_and_present<arith::ArithDialect>(first.getDialect()) &&
         first.hasTrait<OpTrait::SameOperandsAndResultType>() &&
         llvm::equal(first.getOperands(), body.getArguments()) &&
         body.back().getOperands() == first.getResults() &&
         first.getAttrs().size() == size_t{flagged || wrapping} &&
         (!flagged || flagged.getFastMathFlagsAttr().getValue() ==
                          arith::FastMathFlags::none) &&
         (!wrapping ||
          !(wrapping.hasNoSignedWrap() || wrapping.hasNoUnsignedWrap()));
}

void tpal::printCombiner(OpAsmPrinter &printer, Operation *, Region &combiner,
                         Type) {
  if (isNamedOp(combiner.front()))
    printer << combiner.front().front().getName().getStringRef();
  else
    printer.printRegion(combiner);
}

ParseResult tpal::parseOutputTypes(OpAsmParser &parser,
                                   SmallVectorImpl<Type> &outputs,
                                   SmallVectorImpl<Type> &values) {
  return parser.parseCommaSeparatedList([&] {
    MemRefType type;
    if (parser.parseType(type))
      return failure();
    outputs.push_back(type);
    values.push_back(type.getElementType());
    return success();
  });
}

void tpal::printOutputTypes(OpAsmPrinter &printer, Operation *,
                            TypeRange outputs, TypeRange) {
  printer << outputs;
}

//===----------------------------------------------------------------------===//
// Verification
//===----------------------------------------------------------------------===//

static LogicalResult verifyIndices(Operation *op, MemRefType type,
                                   ValueRange indices) {
  if (type.getRank() == static_cast<int64_t>(indices.size()))
    return success();
  return op->emitOpError("needs ")
         << type.getRank() << " indices, not " << indices.size();
}

static LogicalResult verifySignature(Region &region, StringRef name,
                                     TypeRange inputs, TypeRange results) {
  auto yield = dyn_cast<YieldOp>(region.front().back());
  if (yield && TypeRange(region.getArguments()) == inputs &&
      TypeRange(yield.getOperands()) == results)
    return success();
  return region.getParentOp()->emitOpError()
         << name << " must take (" << inputs << ") and yield (" << results
         << ")";
}

template <typename Op>
static LogicalResult verifyCombining(Op op) {
  Type element = op.getValue().getType();
  if (failed(verifyIndices(op, op.getMemref().getType(), op.getIndices())) ||
      failed(verifySignature(op.getCombiner(), "combiner", {element, element},
                             element)))
    return failure();
  if (TypedAttr identity = op.getIdentityAttr();
      identity && identity.getType() != element)
    return op.emitOpError("identity must have the type ") << element;
  for (Operation &nested : *op.getBody()) {
    if (isMemoryEffectFree(&nested) || isa<CallOpInterface, CheckOp>(nested))
      continue;
    InFlightDiagnostic error = op.emitOpError("combiner must have no effects");
    error.attachNote(nested.getLoc()) << "this op has some";
    return error;
  }
  return success();
}

LogicalResult UpdateOp::verifyRegions() { return verifyCombining(*this); }

LogicalResult ScanOp::verifyRegions() { return verifyCombining(*this); }

LogicalResult AppendOp::verify() {
  auto fits = [](Type value, Type output) {
    return value == cast<MemRefType>(output).getElementType();
  };
  if (getValues().empty() ||
      !llvm::equal(getValues().getTypes(), getOutputs().getTypes(), fits))
    return emitOpError("needs one element for each of its outputs");
  return verifyIndices(*this, getLengths().getType(), getIndices());
}

/// A handler and a join have none of the values of an iteration.
static LogicalResult verifyPromotion(Operation *op) {
  Region *part = op->getParentRegion();
  if (isa<ParOp>(op->getParentOp()) &&
      (op->getParentOp()->getNumRegions() != 2 || part->getRegionNumber() != 1))
    return op->emitOpError("must be in the second of two branches");
  SetVector<Value> used(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  for (Value value : used) {
    if (value.getParentRegion() != part)
      continue;
    InFlightDiagnostic error =
        op->emitOpError("cannot use a value of its own iteration or branch");
    error.attachNote(value.getLoc()) << "the value is defined here";
    return error;
  }
  return success();
}

LogicalResult GuardOp::verifyRegions() {
  if (failed(verifySignature(getTest(), "test", getWeight().getType(),
                             IntegerType::get(getContext(), 1))))
    return failure();
  return verifyPromotion(*this);
}

LogicalResult ViewOp::verifyRegions() {
  if (failed(verifySignature(getMake(), "'make'",
                             {getWeight().getType(), getType()}, getType())) ||
      failed(
          verifySignature(getMerge(), "'merge'", {getType(), getType()}, {})))
    return failure();
  return verifyPromotion(*this);
}

LogicalResult DeferOp::verifySymbolUses(SymbolTableCollection &symbols) {
  if (failed(verifyFunctionUse(*this, symbols, "callee", getCalleeAttr(),
                               getCalleeOperands().getTypes(), {})))
    return failure();
  if (!getKey() && !getCombiner())
    return success();
  if (!getKey() || !getCombiner() || getCalleeOperands().empty())
    return emitOpError("needs a key, a combiner and an operand together");
  Type type = getCalleeOperands().front().getType();
  return verifyFunctionUse(*this, symbols, "combiner", getCombinerAttr(),
                           {type, type}, type);
}

//===----------------------------------------------------------------------===//
// FoldOp
//===----------------------------------------------------------------------===//

LogicalResult FoldOp::verifyRegions() {
  if (getNumOperands() != 2 * getNumResults() ||
      getLhs().getTypes() != getResultTypes() ||
      getRhs().getTypes() != getResultTypes())
    return emitOpError("needs two tuples with the types of its results");
  auto yield = dyn_cast<YieldOp>(getBody()->back());
  if (getBody()->getArgumentTypes() != getOperandTypes() || !yield ||
      yield.getOperandTypes() != getResultTypes())
    return emitOpError("needs a combiner from its operands to its results");
  return success();
}
