//===- PollsToNops.cpp - Taking the tests out of hot loops ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   %flag = load volatile i8, ptr addrspace(89) %worker
//   %due = icmp ne (and %flag, 2), 0     =>   callbr asm "nop"
//   br %due, label %beat, label %go             to label %go [label %beat]
//
// A poll that is left alone is still correct, since every beat also sets the
// flag.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Conversion/TPALToLLVM/PollTag.h"
#include "TPAL/Target/Rollforward/Rollforward.h"
#include "tpal/abi.h"
#include "llvm/ADT/StableHashing.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace mlir::tpal;

/// A call is ignored if it is expected in at most one iteration of this many,
/// as are beats and the long path of an inner loop.
static constexpr uint64_t kRareCallRatio = 64;

bool mlir::tpal::becomesCall(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  if (!call)
    return instruction.getOpcode() == Instruction::FRem;
  switch (call->getIntrinsicID()) {
  case Intrinsic::not_intrinsic:
    return !call->isInlineAsm() &&
           call->getCalledFunction() != call->getFunction();
  case Intrinsic::acos:
  case Intrinsic::asin:
  case Intrinsic::atan:
  case Intrinsic::atan2:
  case Intrinsic::cos:
  case Intrinsic::cosh:
  case Intrinsic::exp:
  case Intrinsic::exp10:
  case Intrinsic::exp2:
  case Intrinsic::log:
  case Intrinsic::log10:
  case Intrinsic::log2:
  case Intrinsic::pow:
  case Intrinsic::powi:
  case Intrinsic::sin:
  case Intrinsic::sincos:
  case Intrinsic::sinh:
  case Intrinsic::tan:
  case Intrinsic::tanh:
    return true;
  default:
    return isa<MemIntrinsic>(call);
  }
}

/// Whether a signal would reliably bring a thread to this poll's twin. One that
/// arrives during a call does not, since the return leads to the original.
static bool isInCallFreeLoop(const LoadInst &poll, const LoopInfo &loops,
                             const BlockFrequencyInfo &frequencies) {
  const Loop *loop = loops.getLoopFor(poll.getParent());
  auto isRare = [&](const BasicBlock *block) {
    const BasicBlock *header = loops.getLoopFor(block)->getHeader();
    return frequencies.getBlockFreq(block).getFrequency() <=
           frequencies.getBlockFreq(header).getFrequency() / kRareCallRatio;
  };
  return loop && all_of(loop->blocks(), [&](const BasicBlock *block) {
           return isRare(block) || none_of(*block, becomesCall);
         });
}

/// Returns the block that `poll` leads to when it reads `flag`, if its value
/// decides its block's branch and does nothing else.
static BasicBlock *getSuccessorFor(LoadInst &poll, tpal_flag flag) {
  Instruction *current = &poll;
  Constant *value = ConstantInt::get(poll.getType(), flag);
  while (value && current->hasOneUse()) {
    auto *user = cast<Instruction>(current->user_back());
    if (user->getParent() != poll.getParent() || isa<PHINode>(user))
      return nullptr;
    if (auto *branch = dyn_cast<BranchInst>(user))
      return branch->getSuccessor(value->isOneValue() ? 0 : 1);

    SmallVector<Constant *> operands;
    for (Value *operand : user->operands())
      operands.push_back(operand == current ? value
                                            : dyn_cast<Constant>(operand));
    if (is_contained(operands, nullptr))
      return nullptr;
    value = ConstantFoldInstOperands(user, operands, poll.getDataLayout());
    current = user;
  }
  return nullptr;
}

static InlineAsm *getSiteAssembly(LLVMContext &context) {
  std::string text = formatv("1: .byte {0:$[, ]}\n"
                             ".pushsection {1}, \"e\", @progbits\n"
                             ".long 1b - {2}, ${{0:l} - {2}\n"
                             ".popsection",
                             make_range(std::begin(kNop), std::end(kNop)),
                             kSitesSection, kTextLabel);
  return InlineAsm::get(FunctionType::get(Type::getVoidTy(context), false),
                        text, "!i", /*hasSideEffects=*/true);
}

static bool replaceWithNop(LoadInst &poll) {
  BasicBlock *onward = getSuccessorFor(poll, TPAL_FLAG_CLEAR);
  BasicBlock *beat = getSuccessorFor(poll, TPAL_FLAG_ANY_POINT);
  if (!onward || !beat || onward == beat)
    return false;

  auto *branch = cast<BranchInst>(poll.getParent()->getTerminator());
  IRBuilder<> builder(branch);
  CallBrInst *site =
      builder.CreateCallBr(getSiteAssembly(poll.getContext()), onward, {beat});
  site->setDoesNotThrow();
  site->setOnlyAccessesInaccessibleMemory();
  site->setMetadata(LLVMContext::MD_prof,
                    MDBuilder(poll.getContext()).createLikelyBranchWeights());

  Value *condition = branch->getCondition();
  branch->eraseFromParent();
  poll.setVolatile(false);
  RecursivelyDeleteTriviallyDeadInstructions(condition);
  return true;
}

SmallVector<LoadInst *>
mlir::tpal::findPollsForNops(Function &function,
                             FunctionAnalysisManager &analyses) {
  SmallVector<LoadInst *> polls;
  for (Instruction &instruction : instructions(function)) {
    auto *load = dyn_cast<LoadInst>(&instruction);
    if (load && load->isVolatile() &&
        load->getPointerAddressSpace() == kPollAddressSpace &&
        isInCallFreeLoop(*load, analyses.getResult<LoopAnalysis>(function),
                         analyses.getResult<BlockFrequencyAnalysis>(function)))
      polls.push_back(load);
  }
  return polls;
}

/// Adds a function that passes the descriptor to the runtime's `callee`.
static Function *createRegistrar(Module &module, StringRef callee,
                                 Constant *descriptor) {
  IRBuilder<> builder(module.getContext());
  Function *registrar = Function::Create(
      FunctionType::get(builder.getVoidTy(), false),
      GlobalValue::InternalLinkage, callee + ".module", module);
  builder.SetInsertPoint(
      BasicBlock::Create(module.getContext(), "", registrar));
  builder.CreateCall(module.getOrInsertFunction(callee, builder.getVoidTy(),
                                                builder.getPtrTy()),
                     descriptor);
  builder.CreateRetVoid();
  return registrar;
}

static void addDescriptor(Module &module) {
  // Module assembly is emitted first, so the label starts its section.
  module.appendModuleInlineAsm(
      formatv(".pushsection {0}, \"ax\", @progbits\n.balign 64\n{1}:\n"
              ".popsection\n"
              ".pushsection {2}, \"a\", @progbits\n.balign 4\n"
              "{3}: .long {1} - {3}, 0\n"
              ".popsection",
              kTextSection, kTextLabel, kDescriptorSection, kDescriptorSymbol)
          .str());
  auto *descriptor = cast<GlobalVariable>(module.getOrInsertGlobal(
      kDescriptorSymbol, Type::getInt64Ty(module.getContext())));
  descriptor->setDSOLocal(true);

  // Before, and after, any constructor of the program that might run a kernel.
  constexpr int kPriority = 101;
  appendToGlobalCtors(module,
                      createRegistrar(module, "tpal_register_code", descriptor),
                      kPriority);
  appendToGlobalDtors(
      module, createRegistrar(module, "tpal_unregister_code", descriptor),
      kPriority);
}

/// The assembler resolves a reference to a local symbol of the same section,
/// which in the twin would yield the twin's address. A global one is relocated.
static void keepAddressUnique(Function &function, StringRef moduleId) {
  if (!function.hasLocalLinkage()) {
    function.setDSOLocal(!function.hasDefaultVisibility());
    return;
  }
  function.setName(function.getName() + "." + moduleId);
  function.setLinkage(GlobalValue::ExternalLinkage);
  function.setVisibility(GlobalValue::HiddenVisibility);
}

/// Tells a module from those that it is linked with, which export other names.
static std::string getModuleId(Module &module) {
  stable_hash exports = xxh3_64bits(getUniqueModuleId(&module));
  return utohexstr(stable_hash_combine(
      exports, StructuralHash(module, /*DetailedHash=*/true)));
}

PreservedAnalyses PollsToNopsPass::run(Module &module,
                                       ModuleAnalysisManager &analyses) {
  FunctionAnalysisManager &functionAnalyses =
      analyses.getResult<FunctionAnalysisManagerModuleProxy>(module)
          .getManager();
  SmallVector<Function *> twinned;
  bool changed = false;
  for (Function &function : module) {
    if (function.isDeclaration() || function.hasSection() ||
        function.hasComdat())
      continue;
    twinned.push_back(&function);
    for (LoadInst *poll : findPollsForNops(function, functionAnalyses))
      changed |= replaceWithNop(*poll);
  }
  if (!changed)
    return PreservedAnalyses::all();

  std::string moduleId = getModuleId(module);
  for (Function *function : twinned) {
    function->setSection(kTextSection);
    if (function->hasAddressTaken())
      keepAddressUnique(*function, moduleId);
  }
  addDescriptor(module);
  return PreservedAnalyses::none();
}
