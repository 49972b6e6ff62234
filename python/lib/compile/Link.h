//===- Link.h - From an object file to an image -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Loading LLVM takes longer than a start from the cache may. So an object file
// is linked as far as can be done without knowing where it will be. What is
// left for tpal._runtime is to copy segments and to fill in pointers.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_COMPILE_LINK_H
#define TPAL_PYTHON_COMPILE_LINK_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <map>
#include <string>
#include <vector>

namespace mlir::tpal::python {

/// Offsets count from the start of the image.
struct Image {
  struct Segment {
    /// A multiple of the page size.
    uint64_t offset;
    /// What `contents` does not fill is zero.
    uint64_t size;
    /// As for mprotect.
    int protection;
    std::string contents;
  };

  /// A word that is to hold the address of `symbol`, plus `addend`.
  struct Pointer {
    uint64_t offset;
    /// Empty for the image itself.
    std::string symbol;
    int64_t addend;
    bool isWeak;
  };

  std::vector<Segment> segments;
  std::vector<Pointer> pointers;
  /// The words that point to functions to call, in order.
  std::vector<uint64_t> constructors, destructors;
  std::map<std::string, uint64_t> symbols;
};

llvm::Expected<Image> linkImage(llvm::MemoryBufferRef object);

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_COMPILE_LINK_H
