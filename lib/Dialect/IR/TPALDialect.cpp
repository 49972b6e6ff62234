//===- TPALDialect.cpp - The dialect and its type -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/IR/TPALOps.h"

#include "TPAL/Dialect/IR/TPALAssemblyOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "tpal/abi.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tpal;

#include "TPAL/Dialect/IR/TPALDialect.cpp.inc"
#include "TPAL/Dialect/IR/TPALEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "TPAL/Dialect/IR/TPALAttrs.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "TPAL/Dialect/IR/TPALTypes.cpp.inc"

namespace {
/// Points and loops mean the same in a caller as in a callee.
struct TPALInlinerInterface : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const final {
    return true;
  }
};
} // namespace

void TPALDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "TPAL/Dialect/IR/TPALOps.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "TPAL/Dialect/IR/TPALAssemblyOps.cpp.inc"
      >();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "TPAL/Dialect/IR/TPALAttrs.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "TPAL/Dialect/IR/TPALTypes.cpp.inc"
      >();
  addInterfaces<TPALInlinerInterface>();
}

LogicalResult TPALDialect::verifyOperationAttribute(Operation *op,
                                                    NamedAttribute attribute) {
  // The others are notes that one pass leaves for another.
  if (attribute.getName() != DescriptorAttr::name)
    return success();
  if (!isa<ModuleOp>(op) || !isa<DescriptorAttr>(attribute.getValue()))
    return op->emitError() << attribute.getName()
                           << " must be a #tpal.descriptor on a module";
  return success();
}

DescriptorAttr DescriptorAttr::lookup(Operation *module) {
  return module->getAttrOfType<DescriptorAttr>(name);
}

LogicalResult
DescriptorAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                       uint64_t stripEffort, uint64_t serialEffort,
                       uint64_t closureBytes, uint64_t dequeCapacity,
                       DequePolicy dequePolicy, uint64_t taskPool,
                       uint64_t stackKb, uint64_t fullStacks) {
  struct Field {
    StringRef name;
    uint64_t value, min, max;
  };
  const Field fields[] = {
      {"strip_effort", stripEffort, 1, kMaxEffort},
      {"serial_effort", serialEffort, 0, kMaxEffort},
      {"closure_bytes", closureBytes, 0, TPAL_MAX_CLOSURE_BYTES},
      {"deque_capacity", dequeCapacity, 1, TPAL_MAX_DEQUE_CAPACITY},
      {"task_pool", taskPool, 0, TPAL_MAX_TASK_POOL},
      {"stack_kb", stackKb, fullStacks ? 0U : TPAL_MIN_STACK_KB,
       TPAL_MAX_STACK_KB},
      {"full_stacks", fullStacks, 0, TPAL_MAX_FULL_STACKS}};
  for (const Field &field : fields)
    if (field.value < field.min || field.value > field.max)
      return emitError() << field.name << " must be from " << field.min
                         << " to " << field.max;
  return success();
}
