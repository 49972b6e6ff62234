//===- Operations.cpp - Make any operation --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Module.h"

#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace mlir::tpal::python;
using namespace mlir::tpal::python::ir;

RegisteredOperationName ir::lookupOperation(StringRef name) {
  StringRef dialect = name.split('.').first;
  if (!getContext()->getOrLoadDialect(dialect))
    fail("there is no dialect '" + dialect + "'");
  auto found = RegisteredOperationName::lookup(name, getContext());
  if (!found)
    fail("there is no operation '" + name + "'");
  return *found;
}

static NamedAttrList getProperties(Operation *op) {
  return dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute());
}

NamedAttrList ir::getAttributes(Operation *op) {
  NamedAttrList attributes = getProperties(op);
  for (NamedAttribute attribute : op->getDiscardableAttrs())
    attributes.set(attribute.getName(), attribute.getValue());
  return attributes;
}

void ir::setAttributes(Operation *op, NamedAttrList attributes) {
  if (attributes.empty())
    return;
  // Operation::setAttrs would silently drop a property of the wrong kind.
  if (op->getPropertiesStorageSize() > 0) {
    attempt([&] {
      auto emitError = [&] { return op->emitOpError(); };
      return success(
          succeeded(op->getName().verifyInherentAttrs(attributes, emitError)) &&
          succeeded(op->setPropertiesFromAttribute(
              attributes.getDictionary(getContext()), emitError)));
    });
    for (NamedAttribute property : getProperties(op))
      attributes.erase(property.getName());
  }
  op->setDiscardableAttrs(attributes.getDictionary(getContext()));
}

/// Checks the number and types of the operands of `probe`, on which inference
/// relies blindly. Only the verifier knows the constraints, and it also wants
/// results; it comes to their types after the operands', so any will do.
static LogicalResult verifyOperands(Operation *probe) {
  bool isValid = true;
  ScopedDiagnosticHandler filter(getContext(), [&](Diagnostic &diagnostic) {
    std::string text = diagnostic.str();
    StringRef complaint = StringRef(text).split(" op ").second;
    isValid &= complaint.contains("result") ||
               !(complaint.contains("operand") ||
                 complaint.starts_with("requires attribute"));
    return success(isValid);
  });
  (void)probe->getName().verifyInvariants(probe);
  return success(isValid);
}

/// Returns the result types of the op that `build` makes.
static SmallVector<Type>
inferResultTypes(RegisteredOperationName name, Location location,
                 function_ref<OwningOpRef<Operation *>(TypeRange)> build) {
  bool hasOneResult = name.hasTrait<OpTrait::OneResult>();
  auto *inference = name.getInterface<InferTypeOpInterface>();
  SmallVector<Type> types;
  if (!inference && !hasOneResult)
    return types;

  if (inference) {
    // The verifier gets to the operands only if the results' number is right.
    constexpr unsigned kMaxResults = 4;
    SmallVector<OwningOpRef<Operation *>> probes;
    SmallVector<Type> placeholders;
    do {
      placeholders.push_back(NoneType::get(getContext()));
      probes.push_back(build(placeholders));
    } while (!hasOneResult && placeholders.size() < kMaxResults);

    Operation *op = *probes.front();
    attempt([&] {
      for (OwningOpRef<Operation *> &probe : probes)
        if (failed(verifyOperands(*probe)))
          return failure();
      if (failed(inference->inferReturnTypes(
              getContext(), location, op->getOperands(),
              op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
              op->getRegions(), types)))
        types = {Type()};
      return success();
    });
    if (!llvm::is_contained(types, Type()))
      return types;
  }
  fail("cannot infer the result types of '" + name.getStringRef() +
           "': give them",
       location);
}

Operation *Module::create(OperationRequest request, Location location,
                          Block *block, Block::iterator point) {
  RegisteredOperationName name = lookupOperation(request.name);
  SmallPtrSet<Block *, 4> seen;
  for (ArrayRef<Block *> region : request.regions) {
    for (Block *inner : region) {
      checkAttachable(inner, block);
      if (!seen.insert(inner).second)
        fail("the same block is given twice");
    }
  }

  SmallVector<Value> operands;
  SmallVector<int32_t> segments;
  for (ArrayRef<Value> group : request.operands) {
    llvm::append_range(operands, group);
    segments.push_back(group.size());
  }
  if (name.hasTrait<OpTrait::AttrSizedOperandSegments>()) {
    request.attributes.set("operandSegmentSizes",
                           DenseI32ArrayAttr::get(getContext(), segments));
  }

  auto build = [&](TypeRange results) {
    OwningOpRef<Operation *> op = Operation::create(
        location, name, results, operands, NamedAttrList(),
        /*properties=*/nullptr, request.successors, request.regions.size());
    setAttributes(*op, request.attributes);
    return op;
  };
  SmallVector<Type> results = request.results
                                  ? llvm::to_vector(*request.results)
                                  : inferResultTypes(name, location, build);
  Operation *op = build(results).release();
  block->getOperations().insert(point, op);
  for (auto [region, blocks] : llvm::zip(op->getRegions(), request.regions))
    for (Block *inner : blocks)
      region.getBlocks().splice(region.end(), loose.getBlocks(), inner);
  return op;
}

Operation *Module::createFromText(StringRef text, ArrayRef<Value> operands,
                                  Location location, Block *block,
                                  Block::iterator point) {
  std::string source = printToString([&](raw_ostream &os) {
    os << "\"builtin.module\"() ({ ^entry(";
    llvm::interleaveComma(llvm::enumerate(operands), os, [&](auto operand) {
      os << '%' << operand.index() << ": " << operand.value().getType();
    });
    os << "): " << text << " }) : () -> ()";
  });
  checkNesting(source);

  OwningOpRef<ModuleOp> scratch;
  try {
    attempt([&] {
      ParserConfig config(getContext(), /*verifyAfterParse=*/false);
      scratch = parseSourceString<ModuleOp>(source, config);
      return success(scratch && llvm::hasSingleElement(*scratch->getBody()));
    });
  } catch (const Failure &failure) {
    fail(failure.messages.front().text, location);
  }

  Block *body = scratch->getBody();
  for (auto [argument, operand] : llvm::zip(body->getArguments(), operands))
    argument.replaceAllUsesWith(operand);
  Operation *op = &body->front();
  op->walk([&](Operation *inner) { inner->setLoc(location); });
  op->moveBefore(block, point);
  return op;
}
