//===- Linker.h - Linking with the system's C compiler ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TOOLS_COMPILE_LINKER_H
#define TPAL_TOOLS_COMPILE_LINKER_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::tpal {

struct LinkOptions {
  bool isSharedLibrary = false;
  /// Objects, archives and shared libraries, by path.
  std::vector<std::string> files;
  /// The values of `-l` and `-L`.
  std::vector<std::string> libraries, directories;
};

/// Links `object`, the code of `module`, with the runtime. Returns the linked
/// file, or null after reporting the errors.
std::unique_ptr<llvm::MemoryBuffer> link(ModuleOp module, StringRef object,
                                         const LinkOptions &options);

} // namespace mlir::tpal

#endif // TPAL_TOOLS_COMPILE_LINKER_H
