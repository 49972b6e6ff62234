//===- Assignment.h - An input, as NAME=VALUE -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The tools and the executables that they make accept the same inputs, so the
// compiler includes this too.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_ASSEMBLY_ASSIGNMENT_H
#define TPAL_RUNTIME_ASSEMBLY_ASSIGNMENT_H

#include "tpal/assembly.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tpal {

using Names = std::vector<std::string_view>;

/// Splits a list in which a space ends each name.
inline Names splitNames(std::string_view list) {
  Names names;
  for (size_t end; (end = list.find(' ')) != std::string_view::npos;
       list.remove_prefix(end + 1))
    names.push_back(list.substr(0, end));
  return names;
}

/// Reads a decimal number, or a hexadecimal one after "0x". It may have a sign.
inline std::optional<int64_t> parseInteger(std::string_view text) {
  bool isNegative = text.substr(0, 1) == "-";
  if (isNegative || text.substr(0, 1) == "+")
    text.remove_prefix(1);
  bool isHex = text.substr(0, 2) == "0x";
  if (isHex)
    text.remove_prefix(2);
  uint64_t size = 0;
  const char *first = text.data(), *last = first + text.size();
  auto [end, error] = std::from_chars(first, last, size, isHex ? 16 : 10);
  if (error != std::errc() || end != last ||
      size > uint64_t{INT64_MAX} + isNegative)
    return std::nullopt;
  return static_cast<int64_t>(isNegative ? -size : size);
}

/// Applies `text` to the `registers` that have these `names`. Returns why it
/// cannot, if it cannot.
inline std::optional<std::string> assignRegister(std::string_view text,
                                                 const Names &names,
                                                 tpal_asm_register *registers) {
  std::string refusal = "cannot set '" + std::string(text) + "': ";
  size_t sign = text.find('=');
  if (sign == std::string_view::npos)
    return refusal + "write --set=REGISTER=INTEGER";
  // NOLINTNEXTLINE(llvm-use-ranges): the runtime does not link LLVM.
  auto name = std::find(names.begin(), names.end(), text.substr(0, sign));
  if (name == names.end()) {
    refusal += "the program has no such register";
    for (size_t number = 0; number < names.size(); ++number)
      refusal.append(number == 0 ? "; it has " : ", ").append(names[number]);
    return refusal;
  }
  std::optional<int64_t> value = parseInteger(text.substr(sign + 1));
  if (!value)
    return refusal + "the value must be a signed integer of 64 bits";
  registers[name - names.begin()] = {*value, TPAL_ASM_INTEGER};
  return std::nullopt;
}

} // namespace tpal

#endif // TPAL_RUNTIME_ASSEMBLY_ASSIGNMENT_H
