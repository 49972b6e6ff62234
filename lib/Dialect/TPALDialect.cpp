//===- TPALDialect.cpp - The dialect and its type -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/TPALOps.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tpal;

#include "TPAL/Dialect/TPALDialect.cpp.inc"
#include "TPAL/Dialect/TPALEnums.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "TPAL/Dialect/TPALTypes.cpp.inc"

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
#include "TPAL/Dialect/TPALOps.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "TPAL/Dialect/TPALTypes.cpp.inc"
      >();
  addInterfaces<TPALInlinerInterface>();
}
