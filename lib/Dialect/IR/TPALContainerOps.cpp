//===- TPALContainerOps.cpp - Lists and tables ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/IR/TPALOps.h"

using namespace mlir;
using namespace mlir::tpal;

LogicalResult FetchOp::verify() {
  size_t rank = getMemref().getType().getRank();
  if (getSizes().size() != rank || getStrides().size() != rank)
    return emitOpError("needs a size and a stride for each dimension");
  return success();
}
