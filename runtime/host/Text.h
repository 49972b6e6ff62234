//===- Text.h - Reading what users type -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_HOST_TEXT_H
#define TPAL_RUNTIME_HOST_TEXT_H

#include <algorithm>
#include <charconv>
#include <string_view>

namespace tpal {

inline std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

/// Sets `result` if all of `text` is a decimal number in [min, max].
template <typename T>
bool parseNumber(std::string_view text, T min, T max, T &result) {
  text = trim(text);
  T value;
  std::from_chars_result parsed =
      std::from_chars(text.begin(), text.end(), value);
  if (parsed.ec != std::errc() || parsed.ptr != text.end() ||
      !(min <= value && value <= max))
    return false;
  result = value;
  return true;
}

} // namespace tpal

#endif // TPAL_RUNTIME_HOST_TEXT_H
