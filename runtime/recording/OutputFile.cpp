//===- OutputFile.cpp - A file that appears whole -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "recording/OutputFile.h"

#include <cerrno>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <sys/stat.h>
#include <unistd.h>

using namespace tpal;

bool OutputFile::isWrittenInPlace(const std::string &path) {
  // These may lead to a file that the shell has opened.
  if (path.rfind("/dev/std", 0) == 0 || path.rfind("/dev/fd/", 0) == 0)
    return true;
  struct stat status;
  return stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
}

/// A symbolic link stays, and its target is replaced.
static std::string followLinks(const std::string &path) {
  char resolved[PATH_MAX];
  return realpath(path.c_str(), resolved) ? resolved : path;
}

static std::string getDirectory(const std::string &path) {
  return path.substr(0, path.rfind('/') + 1) + ".";
}

int OutputFile::check(const std::string &path) {
  struct stat status;
  if (stat(path.c_str(), &status) != 0) {
    if (errno != ENOENT)
      return errno;
  } else if (S_ISDIR(status.st_mode)) {
    return EISDIR;
  } else if (access(path.c_str(), W_OK) != 0) {
    return errno;
  }
  if (isWrittenInPlace(path))
    return 0;
  std::string directory = getDirectory(followLinks(path));
  return access(directory.c_str(), W_OK | X_OK) == 0 ? 0 : errno;
}

OutputFile::OutputFile(const std::string &path) {
  if (isWrittenInPlace(path)) {
    stream = std::fopen(path.c_str(), "ae");
  } else {
    target = followLinks(path);
    scratch = getDirectory(target) + "tpal-" + std::to_string(getpid()) + "-" +
              std::to_string(std::time(nullptr));
    stream = std::fopen(scratch.c_str(), "wxe");
  }
  if (!stream)
    error = errno;
}

void OutputFile::write(std::string_view text) {
  if (!error && std::fwrite(text.data(), 1, text.size(), stream) != text.size())
    error = errno;
}

int OutputFile::commit() {
  if (!stream)
    return error;
  if (std::fclose(stream) != 0 && !error)
    error = errno;
  if (scratch.empty())
    return error;
  if (!error && std::rename(scratch.c_str(), target.c_str()) != 0)
    error = errno;
  if (error)
    std::remove(scratch.c_str());
  return error;
}

/// Returns the length of the UTF-8 character that `text` starts with, or 0.
static size_t measureCharacter(std::string_view text) {
  auto lead = static_cast<uint8_t>(text.front());
  if (lead < 0x80)
    return 1;
  size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc0 || lead > 0xf4 || length > text.size())
    return 0;
  uint32_t code = lead & (0x7f >> length);
  for (char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80)
      return 0;
    code = code << 6 | (next & 0x3f);
  }
  constexpr uint32_t kLeast[] = {0x80, 0x800, 0x10000};
  bool isSurrogate = code >= 0xd800 && code < 0xe000;
  return code < kLeast[length - 2] || code > 0x10ffff || isSurrogate ? 0
                                                                     : length;
}

std::string tpal::quote(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    size_t length = measureCharacter(text);
    auto byte = static_cast<uint8_t>(text.front());
    if (length == 0) {
      quoted += "\\ufffd";
    } else if (byte < ' ' || byte == '"' || byte == '\\') {
      char escape[8];
      std::snprintf(escape, sizeof(escape), "\\u%04x", byte);
      quoted += escape;
    } else {
      quoted += text.substr(0, length);
    }
    text.remove_prefix(length ? length : 1);
  }
  return quoted + '"';
}
