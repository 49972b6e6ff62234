//===- Sources.h - The places that tasks come from --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A kernel may be unloaded before its trace is written, and another loaded at
// the same address. So sites are copied, and recognised by their contents.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_RECORDING_SOURCES_H
#define TPAL_RUNTIME_RECORDING_SOURCES_H

#include "tpal/abi.h"

#include <string>
#include <unordered_map>
#include <vector>

namespace tpal {

struct Source {
  bool matches(const tpal_site &site) const {
    return line == site.line && column == site.column &&
           function == site.function && file == site.file;
  }

  std::string function, file;
  uint32_t line, column;
};

/// Returns those that have been numbered so far, in order.
std::vector<Source> getSources();

/// Numbers sites for one thread, which takes a lock only for a new one.
class SourceCache {
public:
  uint32_t getNumber(const tpal_site &site);

private:
  struct Entry {
    const Source *source = nullptr;
    uint32_t number = 0;
  };
  std::unordered_map<const tpal_site *, Entry> entries;
};

} // namespace tpal

#endif // TPAL_RUNTIME_RECORDING_SOURCES_H
