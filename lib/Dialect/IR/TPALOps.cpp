//===- TPALOps.cpp - The tpal operations ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/IR/TPALOps.h"

#include "OpSupport.h"
#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::tpal;

/// Parses `()` or `(%a, %b : i64, f32)`.
static ParseResult
parseCallOperands(OpAsmParser &parser,
                  SmallVectorImpl<OpAsmParser::UnresolvedOperand> &operands,
                  SmallVectorImpl<Type> &types) {
  return failure(parser.parseLParen() || parser.parseOperandList(operands) ||
                 (!operands.empty() && parser.parseColonTypeList(types)) ||
                 parser.parseRParen());
}

static void printCallOperands(OpAsmPrinter &printer, Operation *,
                              ValueRange operands, TypeRange types) {
  printer << '(';
  if (!operands.empty())
    printer << operands << " : " << types;
  printer << ')';
}

/// Parses nothing, `-> i64` or `-> (i64, f32)`.
static ParseResult parseResultTypes(OpAsmParser &parser,
                                    SmallVectorImpl<Type> &types) {
  return parser.parseOptionalArrowTypeList(types);
}

static void printResultTypes(OpAsmPrinter &printer, Operation *,
                             TypeRange types) {
  printer.printOptionalArrowTypeList(types);
}

LogicalResult tpal::verifyFunctionUse(Operation *user,
                                      SymbolTableCollection &symbols,
                                      StringRef role, FlatSymbolRefAttr symbol,
                                      TypeRange inputs, TypeRange results) {
  auto function =
      symbols.lookupNearestSymbolFrom<FunctionOpInterface>(user, symbol);
  if (!function)
    return user->emitOpError() << role << " " << symbol << " is not a function";

  auto expected = FunctionType::get(user->getContext(), inputs, results);
  if (function.getFunctionType() == expected)
    return success();
  InFlightDiagnostic error = user->emitOpError()
                             << role << " " << symbol << " must have type "
                             << expected;
  error.attachNote(function.getLoc())
      << "it has type " << function.getFunctionType();
  return error;
}

static bool hasJoinRecord(ValueRange values) {
  return llvm::any_of(values.getTypes(), llvm::IsaPred<JoinRecordType>);
}

//===----------------------------------------------------------------------===//
// ParOp
//===----------------------------------------------------------------------===//

YieldOp ParOp::getYield(unsigned branch) {
  return cast<YieldOp>(getBody(branch)->getTerminator());
}

ResultRange ParOp::getBranchResults(unsigned branch) {
  unsigned first = 0;
  for (unsigned earlier : llvm::seq(branch))
    first += getYield(earlier).getNumOperands();
  return getResults().slice(first, getYield(branch).getNumOperands());
}

LogicalResult ParOp::verifyRegions() {
  if (getNumRegions() < 2)
    return emitOpError("needs at least two branches");
  SmallVector<Type> yielded;
  for (unsigned branch : llvm::seq(getNumRegions()))
    llvm::append_range(yielded, getYield(branch).getOperandTypes());
  if (!llvm::equal(yielded, getResultTypes()))
    return emitOpError("returns (")
           << getResultTypes() << "), but its branches yield (" << yielded
           << ")";
  return success();
}

//===----------------------------------------------------------------------===//
// JtpptOp
//===----------------------------------------------------------------------===//

// RegionBranchOpInterface checks the types that enter and leave the combiner.
LogicalResult JtpptOp::verifyRegions() {
  if (!isa<YieldOp>(getBody()->back()))
    return emitOpError("combiner must end with 'tpal.yield'");
  return success();
}

OperandRange JtpptOp::getEntrySuccessorOperands(RegionSuccessor) {
  return getOperands();
}

void JtpptOp::getSuccessorRegions(RegionBranchPoint point,
                                  SmallVectorImpl<RegionSuccessor> &regions) {
  if (point.isParent())
    regions.emplace_back(&getCombiner(), getCombiner().getArguments());
  else
    regions.emplace_back(getOperation(), getOperation()->getResults());
}

//===----------------------------------------------------------------------===//
// LoopOp
//===----------------------------------------------------------------------===//

void LoopOp::build(OpBuilder &builder, OperationState &state, Value begin,
                   Value end, ValueRange extents, FlatSymbolRefAttr handler,
                   ValueRange handlerOperands, ValueRange initArgs) {
  state.addOperands({begin, end});
  state.addOperands(extents);
  state.addOperands(handlerOperands);
  state.addOperands(initArgs);
  state.addTypes(initArgs.getTypes());
  auto &properties = state.getOrAddProperties<Properties>();
  properties.handler = handler;
  properties.operandSegmentSizes = {
      1, 1, static_cast<int32_t>(extents.size()),
      static_cast<int32_t>(handlerOperands.size()),
      static_cast<int32_t>(initArgs.size())};

  Block &body = state.addRegion()->emplaceBlock();
  for (size_t dim = 0; dim <= extents.size(); ++dim)
    body.addArgument(builder.getIndexType(), state.location);
  for (Value init : initArgs)
    body.addArgument(init.getType(), init.getLoc());
}

ParseResult LoopOp::parse(OpAsmParser &parser, OperationState &state) {
  using Operands = SmallVector<OpAsmParser::UnresolvedOperand>;
  SmallVector<OpAsmParser::Argument> arguments;
  OpAsmParser::UnresolvedOperand begin, end;
  Operands extents, handlerOperands, initArgs;
  SmallVector<Type> handlerTypes;
  auto &properties = state.getOrAddProperties<Properties>();
  Type index = parser.getBuilder().getIndexType();
  SMLoc loc = parser.getCurrentLocation();

  if (parser.parseArgumentList(arguments, AsmParser::Delimiter::Paren) ||
      parser.parseEqual() || parser.parseOperand(begin) ||
      parser.parseKeyword("to") || parser.parseOperand(end))
    return failure();
  if (succeeded(parser.parseOptionalKeyword("extents")) &&
      parser.parseOperandList(extents, AsmParser::Delimiter::Square))
    return failure();
  if (parser.parseKeyword("handler") ||
      parser.parseAttribute(properties.handler) ||
      parseCallOperands(parser, handlerOperands, handlerTypes))
    return failure();

  SmallVector<OpAsmParser::Argument> carried;
  if (succeeded(parser.parseOptionalKeyword("iter_args")) &&
      (parser.parseAssignmentList(carried, initArgs) ||
       parser.parseArrowTypeList(state.types)))
    return failure();

  if (parser.resolveOperand(begin, index, state.operands) ||
      parser.resolveOperand(end, index, state.operands) ||
      parser.resolveOperands(extents, index, state.operands) ||
      parser.resolveOperands(handlerOperands, handlerTypes, loc,
                             state.operands) ||
      parser.resolveOperands(initArgs, state.types, loc, state.operands))
    return failure();
  properties.operandSegmentSizes = {
      1, 1, static_cast<int32_t>(extents.size()),
      static_cast<int32_t>(handlerOperands.size()),
      static_cast<int32_t>(initArgs.size())};

  for (OpAsmParser::Argument &coordinate : arguments)
    coordinate.type = index;
  for (auto [argument, type] : llvm::zip_equal(carried, state.types))
    argument.type = type;
  llvm::append_range(arguments, carried);
  Region *region = state.addRegion();
  if (parser.parseRegion(*region, arguments))
    return failure();
  ensureTerminator(*region, parser.getBuilder(), state.location);
  return parser.parseOptionalAttrDict(state.attributes);
}

void LoopOp::print(OpAsmPrinter &printer) {
  printer << " (" << getCoordinates() << ") = " << getBegin() << " to "
          << getEnd();
  if (!getExtents().empty())
    printer << " extents [" << getExtents() << ']';
  printer << " handler " << getHandlerAttr();
  printCallOperands(printer, *this, getHandlerOperands(),
                    getHandlerOperands().getTypes());
  if (!getInitArgs().empty()) {
    printer << " iter_args(";
    llvm::interleaveComma(llvm::zip_equal(getRegionIterArgs(), getInitArgs()),
                          printer, [&](auto pair) {
                            printer << std::get<0>(pair) << " = "
                                    << std::get<1>(pair);
                          });
    printer << ')';
    printer.printArrowTypeList(getResultTypes());
  }
  printer << ' ';
  printer.printRegion(getRegion(), /*printEntryBlockArgs=*/false,
                      /*printBlockTerminators=*/!getInitArgs().empty());
  printer.printOptionalAttrDict(
      (*this)->getDiscardableAttrDictionary().getValue());
}

LogicalResult LoopOp::verify() {
  if (getBody()->getNumArguments() != getRank() + getInitArgs().size() ||
      !llvm::all_of(ValueRange(getCoordinates()).getTypes(),
                    llvm::IsaPred<IndexType>))
    return emitOpError("expects ")
           << getRank() << " index coordinate(s), one more than its extents";
  return success();
}

LogicalResult LoopOp::verifySymbolUses(SymbolTableCollection &symbols) {
  Type index = IndexType::get(getContext());
  SmallVector<Type> inputs(2, index);
  llvm::append_range(inputs, getHandlerOperands().getTypes());
  return verifyFunctionUse(*this, symbols, "handler", getHandlerAttr(), inputs,
                           index);
}

SmallVector<Region *> LoopOp::getLoopRegions() { return {&getRegion()}; }

MutableArrayRef<OpOperand> LoopOp::getInitsMutable() {
  return getInitArgsMutable();
}

Block::BlockArgListType LoopOp::getRegionIterArgs() {
  return getBody()->getArguments().drop_front(getRank());
}

std::optional<MutableArrayRef<OpOperand>> LoopOp::getYieldedValuesMutable() {
  return getBody()->getTerminator()->getOpOperands();
}

std::optional<ResultRange> LoopOp::getLoopResults() { return getResults(); }

OperandRange LoopOp::getEntrySuccessorOperands(RegionSuccessor) {
  return getInitArgs();
}

void LoopOp::getSuccessorRegions(RegionBranchPoint,
                                 SmallVectorImpl<RegionSuccessor> &regions) {
  regions.emplace_back(&getRegion(), getRegionIterArgs());
  regions.emplace_back(getOperation(), getResults());
}

//===----------------------------------------------------------------------===//
// MarkOp
//===----------------------------------------------------------------------===//

LogicalResult MarkOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyFunctionUse(*this, symbols, "handler", getHandlerAttr(),
                           getOperandTypes(), {});
}

void MarkOp::getSuccessorRegions(RegionBranchPoint point,
                                 SmallVectorImpl<RegionSuccessor> &regions) {
  if (point.isParent())
    regions.emplace_back(&getRegion());
  else
    regions.emplace_back(getOperation(), getResults());
}

//===----------------------------------------------------------------------===//
// JrallocOp
//===----------------------------------------------------------------------===//

/// Checks that the record ends at one join, which follows all its other uses.
static LogicalResult verifyRecordLifetime(JrallocOp allocation) {
  auto reject = [&](StringRef problem, Operation *cause, StringRef note) {
    InFlightDiagnostic error = allocation.emitOpError("record ") << problem;
    error.attachNote(cause->getLoc()) << note;
    return LogicalResult(error);
  };

  Value record = allocation.getRecord();
  JoinOp join;
  for (Operation *user : record.getUsers()) {
    if (!isa<ForkOp, JoinOp, LoopOp, MarkOp>(user) ||
        (isa<LoopOp>(user) && hasJoinRecord(user->getResults())))
      return reject("escapes", user,
                    "only a fork, a join or a handler may use it");
    if (!isa<JoinOp>(user))
      continue;
    if (join)
      return reject("is joined twice", join, "joined again here");
    join = cast<JoinOp>(user);
  }
  if (!join)
    return allocation.emitOpError("record is never joined");

  Block *block = allocation->getBlock();
  if (join->getBlock() != block)
    return reject("must be joined in the block that allocates it", join,
                  "joined here");
  for (Operation *user : record.getUsers()) {
    Operation *ancestor = block->findAncestorOpInBlock(*user);
    if (!ancestor || join->isBeforeInBlock(ancestor) ||
        join->isProperAncestor(user))
      return reject("is used after its join", user, "used here");
    for (Operation *op = user; op != ancestor; op = op->getParentOp())
      if (isa<ParOp>(op->getParentOp()) ||
          op->getParentOp()->hasTrait<OpTrait::HasParallelRegion>())
        return reject("belongs to one task", user,
                      "used here, in a region that may run as another");
  }
  return success();
}

LogicalResult JrallocOp::verify() {
  if (getType().getPartials().empty() &&
      (getCombiner() || !getCombinerOperands().empty()))
    return emitOpError("has a combiner but no partial results");
  return verifyRecordLifetime(*this);
}

LogicalResult JrallocOp::verifySymbolUses(SymbolTableCollection &symbols) {
  if (!getCombiner())
    return success();
  ArrayRef<Type> partials = getType().getPartials();
  SmallVector<Type> inputs(partials);
  llvm::append_range(inputs, partials);
  llvm::append_range(inputs, getCombinerOperands().getTypes());
  return verifyFunctionUse(*this, symbols, "combiner", getCombinerAttr(),
                           inputs, partials);
}

void JrallocOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getRecord(), "record");
}

//===----------------------------------------------------------------------===//
// ForkOp
//===----------------------------------------------------------------------===//

LogicalResult ForkOp::verify() {
  if (hasJoinRecord(getCalleeOperands()))
    return emitOpError("cannot pass a join record to another task");
  return success();
}

LogicalResult ForkOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyFunctionUse(*this, symbols, "callee", getCalleeAttr(),
                           getCalleeOperands().getTypes(),
                           getRecord().getType().getPartials());
}

//===----------------------------------------------------------------------===//
// JoinOp
//===----------------------------------------------------------------------===//

JrallocOp JoinOp::getAllocation() {
  return getRecord().getDefiningOp<JrallocOp>();
}

LogicalResult JoinOp::verify() {
  if (!getAllocation())
    return emitOpError("record must come from a 'tpal.jralloc'");
  if (hasJoinRecord(getResults()))
    return emitOpError("cannot have a join record as a partial result");
  if (!llvm::equal(getPartials().getTypes(),
                   hasElse() ? TypeRange() : TypeRange(getResults())))
    return emitOpError("expects either partial results of the record's types, "
                       "or an 'else' region");

  JrallocOp allocation = getAllocation();
  if (hasElse() && allocation.getCombiner())
    return allocation.emitOpError("has a combiner, but its join has an 'else'");
  if (!hasElse() && getNumResults() != 0 && !allocation.getCombiner())
    return allocation.emitOpError("needs a combiner for its partial results");
  return success();
}

LogicalResult JoinOp::verifyRegions() {
  if (!hasElse())
    return success();
  auto yield = dyn_cast<YieldOp>(getBody()->back());
  if (!yield || yield.getOperandTypes() != getResultTypes())
    return emitOpError("'else' region must yield the record's types");
  return success();
}

ParseResult JoinOp::parse(OpAsmParser &parser, OperationState &state) {
  OpAsmParser::UnresolvedOperand record;
  SmallVector<OpAsmParser::UnresolvedOperand> partials;
  JoinRecordType type;
  SMLoc loc = parser.getCurrentLocation();
  if (parser.parseOperand(record) ||
      parser.parseOperandList(partials, AsmParser::Delimiter::OptionalParen) ||
      parser.parseOptionalAttrDict(state.attributes) ||
      parser.parseColonType(type) ||
      parser.resolveOperand(record, type, state.operands))
    return failure();
  state.addTypes(type.getPartials());

  Region *elseRegion = state.addRegion();
  if (partials.empty() && succeeded(parser.parseOptionalKeyword("else")))
    return parser.parseRegion(*elseRegion);
  return parser.resolveOperands(partials, type.getPartials(), loc,
                                state.operands);
}

void JoinOp::print(OpAsmPrinter &printer) {
  printer << ' ' << getRecord();
  if (!getPartials().empty())
    printer << '(' << getPartials() << ')';
  printer.printOptionalAttrDict((*this)->getAttrs());
  printer << " : " << getRecord().getType();
  if (hasElse()) {
    printer << " else ";
    printer.printRegion(getElseRegion());
  }
}

#define GET_OP_CLASSES
#include "TPAL/Dialect/IR/TPALOps.cpp.inc"
