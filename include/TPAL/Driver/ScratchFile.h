//===- ScratchFile.h - A temporary file -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DRIVER_SCRATCHFILE_H
#define TPAL_DRIVER_SCRATCHFILE_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallString.h"

#include <system_error>

namespace mlir::tpal {

/// A file that is removed with this object, or if the tool is interrupted.
/// LLVM's own take a '%' in the directory's name for a wildcard.
class ScratchFile {
public:
  ScratchFile() = default;
  ScratchFile(const ScratchFile &) = delete;
  ~ScratchFile();

  /// Makes an empty file of a new name, with the permissions `mode`.
  std::error_code create(StringRef directory, StringRef suffix, unsigned mode);

  StringRef getPath() const { return path; }

private:
  SmallString<128> path;
};

} // namespace mlir::tpal

#endif // TPAL_DRIVER_SCRATCHFILE_H
