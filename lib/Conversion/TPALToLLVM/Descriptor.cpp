//===- Descriptor.cpp - The module's tpal_descriptor ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Descriptor.h"

#include "TPAL/Dialect/Analysis/TaskAnalyses.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "tpal/abi.h"

#include <array>

using namespace mlir;
using namespace mlir::tpal;

/// For a module that was not analysed, whose stack may have any depth.
static constexpr tpal_descriptor kUnanalysed = {
    TPAL_ABI_VERSION,  /*closure_bytes=*/0, /*deque_capacity=*/256,
    TPAL_DEQUE_OLDEST, /*task_pool=*/0,     /*stack_kb=*/0,
    /*full_stacks=*/4};

/// The attribute's verifier has checked that everything fits.
static tpal_descriptor convert(DescriptorAttr attribute) {
  tpal_descriptor descriptor = kUnanalysed;
  if (!attribute)
    return descriptor;
  descriptor.closure_bytes = attribute.getClosureBytes();
  descriptor.deque_capacity = attribute.getDequeCapacity();
  if (attribute.getDequePolicy() == DequePolicy::Newest)
    descriptor.deque_policy = TPAL_DEQUE_NEWEST;
  descriptor.task_pool = attribute.getTaskPool();
  descriptor.stack_kb = attribute.getStackKb();
  descriptor.full_stacks = attribute.getFullStacks();
  return descriptor;
}

DescriptorLowering::DescriptorLowering(ModuleOp module) : module(module) {
  module.walk([&](ForkOp fork) {
    largestClosure =
        std::max(largestClosure, ClosureSizeAnalysis::getForkSize(fork));
  });
}

Value DescriptorLowering::createAddress(OpBuilder &builder, Location loc,
                                        SymbolTable &symbols) {
  if (!global) {
    tpal_descriptor descriptor = convert(DescriptorAttr::lookup(module));
    module->removeAttr(DescriptorAttr::name);
    // The analysis could only predict what would be captured.
    descriptor.closure_bytes = std::clamp<uint64_t>(
        largestClosure, descriptor.closure_bytes, TPAL_MAX_CLOSURE_BYTES);

    using Words = std::array<int32_t, sizeof(descriptor) / sizeof(int32_t)>;
    auto words = llvm::bit_cast<Words>(descriptor);
    OpBuilder detached(module.getContext());
    global = LLVM::GlobalOp::create(
        detached, module.getLoc(),
        LLVM::LLVMArrayType::get(builder.getI32Type(), words.size()),
        /*isConstant=*/true, LLVM::Linkage::Private, "tpal.settings",
        builder.getI32TensorAttr(words), alignof(tpal_descriptor));
    symbols.insert(global, module.begin());
  }
  return LLVM::AddressOfOp::create(builder, loc, global);
}
