//===- ExternalResults.cpp - Tensors from outside -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Bufferization/ExternalResults.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SparseTensor/IR/SparseTensorStorageLayout.h"

using namespace mlir;
using namespace mlir::tpal;

ExternalResults::ExternalResults(ModuleOp module) : module(module) {
  for (auto function : module.getOps<func::FuncOp>())
    if (function.isExternal() &&
        llvm::any_of(function.getResultTypes(), llvm::IsaPred<TensorType>))
      written[function.getNameAttr()].assign(function.getResultTypes());
}

/// Pools `buffer` unless it is one of the `others`, which may still be tensors.
static void poolIfNew(ImplicitLocOpBuilder &builder, Value buffer,
                      ValueRange others) {
  auto getAddress = [&](Value value) -> Value {
    if (auto tensor = dyn_cast<TensorType>(value.getType()))
      value = bufferization::ToBufferOp::create(
          builder, bufferization::getMemRefTypeWithFullyDynamicLayout(tensor),
          value, /*read_only=*/true);
    return memref::ExtractAlignedPointerAsIndexOp::create(builder, value);
  };
  Value isNew = arith::ConstantOp::create(builder, builder.getBoolAttr(true));
  for (Value other : others)
    if (isa<BaseMemRefType, TensorType>(other.getType()))
      isNew = builder.createOrFold<arith::AndIOp>(
          arith::CmpIOp::create(builder, arith::CmpIPredicate::ne,
                                getAddress(buffer), getAddress(other)),
          isNew);
  OpBuilder body = scf::IfOp::create(builder, isNew).getThenBodyBuilder();
  PoolAddOp::create(body, builder.getLoc(), buffer);
}

void ExternalResults::addToPool() {
  module.walk([&](func::CallOp call) {
    auto types = written.find(call.getCalleeAttr().getAttr());
    if (types == written.end())
      return;
    ImplicitLocOpBuilder builder(call.getLoc(), call->getNextNode());
    SmallVector<Value> others(call.getOperands());
    auto result = call.result_begin();
    for (Type type : types->second) {
      auto encoding = sparse_tensor::getSparseTensorEncoding(type);
      unsigned count =
          encoding ? sparse_tensor::getNumFieldsFromEncoding(encoding) : 1;
      for (; count > 0; --count, ++result) {
        if (isa<TensorType>(type) && isa<BaseMemRefType>((*result).getType()))
          poolIfNew(builder, *result, others);
        others.push_back(*result);
      }
    }
  });
}
