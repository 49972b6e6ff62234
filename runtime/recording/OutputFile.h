//===- OutputFile.h - A file that appears whole -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_RECORDING_OUTPUTFILE_H
#define TPAL_RUNTIME_RECORDING_OUTPUTFILE_H

#include <cstdio>
#include <string>
#include <string_view>

namespace tpal {

/// Writes beside its path, and replaces that in one step. Devices and pipes are
/// simply written.
class OutputFile {
public:
  explicit OutputFile(const std::string &path);
  OutputFile(const OutputFile &) = delete;

  void write(std::string_view text);

  /// Must be called once. Returns 0, or else `errno`, having changed nothing.
  int commit();

  /// Returns the `errno` with which a file at `path` would fail, or 0.
  static int check(const std::string &path);
  static bool isWrittenInPlace(const std::string &path);

private:
  std::string target, scratch;
  std::FILE *stream = nullptr;
  int error = 0;
};

/// Returns `text` as a JSON string. Bytes that are not UTF-8 become U+FFFD.
std::string quote(std::string_view text);

} // namespace tpal

#endif // TPAL_RUNTIME_RECORDING_OUTPUTFILE_H
