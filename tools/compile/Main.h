//===- Main.h - The main function of an executable --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TOOLS_COMPILE_MAIN_H
#define TPAL_TOOLS_COMPILE_MAIN_H

#include "TPAL/Driver/Program.h"

namespace mlir::tpal {

/// Adds a C `main` that runs the function `name` as tpal-run would. A function
/// of the module that is called `main` gives up that symbol.
void addMain(llvm::Module &module, StringRef name, EntryPoint entry);

/// Gives status 0 to a `main` that returns nothing, for those who link it
/// themselves. Callers that expect nothing are unaffected.
void giveMainStatus(llvm::Module &module);

/// Keeps a program's functions from replacing their namesakes in libc.
void hideDefinitions(llvm::Module &module);

} // namespace mlir::tpal

#endif // TPAL_TOOLS_COMPILE_MAIN_H
