//===- Main.cpp - The main function of an executable ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Main.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;
namespace tpal = mlir::tpal;

/// Defines `int main(int, char **)`, and leaves `builder` in its body.
static Function *startMain(Module &module, IRBuilder<> &builder) {
  if (GlobalValue *own = module.getNamedValue("main")) {
    own->setName("main.program");
    if (!own->isDeclaration())
      own->setLinkage(GlobalValue::InternalLinkage);
  }
  Type *integer = builder.getInt32Ty();
  Function *main =
      Function::Create(FunctionType::get(integer, {integer, builder.getPtrTy()},
                                         /*isVarArg=*/false),
                       GlobalValue::ExternalLinkage, "main", module);
  main->setUWTableKind(UWTableKind::Async);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", main));
  return main;
}

void tpal::addMain(Module &module, StringRef name, EntryPoint entry) {
  Function *function = module.getFunction(name);
  IRBuilder<> builder(module.getContext());
  Function *main = startMain(module, builder);
  auto *integer = builder.getInt32Ty();
  // An assembly program takes its inputs from the command line.
  if (module.getFunction("tpal_asm_run"))
    builder.CreateCall(module.getOrInsertFunction("tpal_asm_set_arguments",
                                                  builder.getVoidTy(), integer,
                                                  builder.getPtrTy()),
                       {main->getArg(0), main->getArg(1)});
  FunctionCallee start = module.getOrInsertFunction(
      "tpal_start", integer, builder.getPtrTy(), integer, integer);
  builder.CreateRet(
      builder.CreateCall(start, {function, builder.getInt32(entry.hasStatus),
                                 builder.getInt32(entry.needsLargeStack)}));
}

void tpal::giveMainStatus(Module &module) {
  Function *own = module.getFunction("main");
  if (!own || own->isDeclaration() || own->hasLocalLinkage() ||
      !own->arg_empty() || !own->getReturnType()->isVoidTy())
    return;
  IRBuilder<> builder(module.getContext());
  startMain(module, builder);
  builder.CreateCall(own);
  builder.CreateRet(builder.getInt32(0));
}

void tpal::hideDefinitions(Module &module) {
  // Those that are hidden already are global so that a twin finds the original.
  for (GlobalValue &value : module.global_values())
    if (!value.isDeclaration() && value.hasExternalLinkage() &&
        value.hasDefaultVisibility())
      value.setLinkage(GlobalValue::InternalLinkage);
}
