//===- ScratchFile.cpp - A temporary file ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Driver/ScratchFile.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

using namespace mlir::tpal;
namespace fs = llvm::sys::fs;

std::error_code ScratchFile::create(StringRef directory, StringRef suffix,
                                    unsigned mode) {
  SmallString<32> name;
  fs::createUniquePath(".tpal-%%%%%%%%%%%%%%%%" + suffix, name,
                       /*MakeAbsolute=*/false);
  SmallString<128> candidate = directory;
  llvm::sys::path::append(candidate, name);
  fs::file_t file;
  if (std::error_code error = fs::openFileForWrite(
          candidate, file, fs::CD_CreateNew, fs::OF_None, mode))
    return error;
  path = candidate;
  llvm::sys::RemoveFileOnSignal(path);
  return fs::closeFile(file);
}

ScratchFile::~ScratchFile() {
  if (path.empty())
    return;
  std::ignore = fs::remove(path);
  llvm::sys::DontRemoveFileOnSignal(path);
}
