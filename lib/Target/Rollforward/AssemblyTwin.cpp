//===- AssemblyTwin.cpp - Copying the text as assembly --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The user's assembler chooses the length of each jump, so the twin cannot be
// given as bytes. It is the original's text again, with its labels renamed:
//
//   .LBB0_2:                     .LBB0_2.twin:
//     .byte 15, 31, 68, 0, 0       {disp32} jmp .LBB0_5
//     jne .LBB0_2                  jne .LBB0_2.twin
//
// An assembler's choices in a section depend on all that comes before, so the
// twin has a section of its own, which is then laid out just as the original
// is. It has the same name, and linkers put it next.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Target/Rollforward/Rollforward.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mlir::tpal;

namespace {
/// A line as LLVM prints it: a label, or one instruction or directive.
struct Line {
  Line(StringRef text, StringRef section);

  bool isLabel() const { return !label.empty(); }
  bool isBranch() const {
    return opcode.starts_with("j") || opcode.starts_with("call");
  }
  /// Whether this describes the source file or a symbol's binding.
  bool isForOriginalOnly() const {
    return is_contained(
        {".file", ".globl", ".hidden", ".protected", ".weak", ".section"},
        opcode);
  }

  StringRef text, section;
  StringRef label, opcode, operands;
};

class TwinWriter {
public:
  explicit TwinWriter(StringRef assembly);

  Error write(raw_ostream &out) const;

private:
  void writeOriginal(raw_ostream &out) const;
  Error writeTwin(raw_ostream &out) const;
  void writeDebugSections(raw_ostream &out) const;
  void writeRenamed(raw_ostream &out, StringRef text) const;
  std::string getPinning(const Line &line) const;

  std::vector<Line> lines;
  /// The labels that the twin has its own of.
  StringSet<> copiedLabels;
  /// The compensation block for the label of each nop.
  StringMap<StringRef> sites;
  unsigned log2Alignment = 0;
};
} // namespace

/// Returns the symbol, number or quoted name that `text` starts with, if any.
static StringRef takeSymbol(StringRef text) {
  if (!text.starts_with("\""))
    return text.take_while([](char each) {
      return isAlnum(each) || StringRef("_.$").contains(each);
    });
  size_t end = 1;
  while (end < text.size() && text[end] != '"')
    end += text[end] == '\\' ? 2 : 1;
  return text.take_front(end + 1);
}

Line::Line(StringRef text, StringRef section) : text(text), section(section) {
  StringRef first = takeSymbol(text);
  if (text.drop_front(first.size()).starts_with(":")) {
    label = first;
    return;
  }
  std::tie(opcode, operands) = getToken(text);
  operands = operands.ltrim();
  if (opcode == ".section")
    this->section = takeSymbol(operands);
  else if (is_contained({".text", ".data", ".bss"}, opcode))
    this->section = opcode;
}

/// The assembler makes the line table itself, from both copies' `.loc`s.
static bool isCopiedDebugSection(StringRef section) {
  return section != ".debug_line" &&
         is_contained(kCopiedDebugSections, section);
}

TwinWriter::TwinWriter(StringRef assembly) {
  StringRef section, nop;
  for (StringRef text : split(assembly.rtrim(), '\n')) {
    const Line &line = lines.emplace_back(text, section);
    section = line.section;
    bool isCode = section == kTextSection;
    if (line.isLabel() && (isCode || isCopiedDebugSection(section)))
      copiedLabels.insert(line.label);

    unsigned log2;
    if (isCode && line.opcode == ".p2align" &&
        to_integer(takeSymbol(line.operands), log2))
      log2Alignment = std::max(log2Alignment, log2);

    if (section != kSitesSection || line.opcode != ".long")
      continue;
    if (nop.empty())
      nop = takeSymbol(line.operands);
    else
      sites[std::exchange(nop, {})] = takeSymbol(line.operands);
  }
}

void TwinWriter::writeRenamed(raw_ostream &out, StringRef text) const {
  while (!text.empty()) {
    StringRef symbol = takeSymbol(text);
    if (symbol.empty())
      symbol = text.take_front();
    text = text.drop_front(symbol.size());
    if (!copiedLabels.contains(symbol))
      out << symbol;
    else if (symbol.consume_back("\""))
      out << symbol << ".twin\"";
    else
      out << symbol << ".twin";
  }
  out << '\n';
}

/// A tail call could be short in the twin, where its target is local, but not
/// in the original. Returns the prefix that keeps it long in both.
std::string TwinWriter::getPinning(const Line &line) const {
  StringRef target = takeSymbol(line.operands);
  bool isTailCall = line.section == kTextSection &&
                    line.opcode.starts_with("j") &&
                    copiedLabels.contains(target) && !target.starts_with(".L");
  return isTailCall ? "\t{disp32}" : "";
}

void TwinWriter::writeOriginal(raw_ostream &out) const {
  for (const Line &line : lines) {
    if (line.section == kDescriptorSection && line.opcode == ".long" &&
        line.operands == "0")
      out << formatv("\t.long\t{0}.end-{0}\n", kTextLabel);
    else
      out << getPinning(line) << line.text << '\n';
  }
  // The last byte overflows, which fails the link, unless the twin follows it.
  // It also keeps the twin from being collected.
  out << formatv("\t.section\t{0},\"ax\",@progbits\n"
                 "\t.p2align\t{2}, 0xcc\n"
                 "\t.fill\t{3}, 1, 0xcc\n"
                 "\t.byte\t{1}.twin-.+126\n"
                 "{1}.end:\n",
                 kTextSection, kTextLabel, log2Alignment,
                 (uint64_t{1} << log2Alignment) - 1);
}

Error TwinWriter::writeTwin(raw_ostream &out) const {
  size_t patched = 0, bytesToSkip = 0;
  for (const Line &line : lines) {
    if (line.section != kTextSection || line.isForOriginalOnly())
      continue;
    if (bytesToSkip != 0 && line.opcode == ".byte") {
      --bytesToSkip;
      continue;
    }
    // An address that is taken must be the original's.
    out << getPinning(line);
    if (line.isLabel() || line.isBranch() || line.opcode == ".type" ||
        line.opcode == ".size")
      writeRenamed(out, line.text);
    else
      out << line.text << '\n';

    if (auto site = sites.find(line.label); site != sites.end()) {
      out << "\t{disp32}\tjmp\t" << site->second << '\n';
      bytesToSkip = sizeof(kNop);
      ++patched;
    }
  }
  if (patched != sites.size() || bytesToSkip != 0)
    return createStringError("a promotion point is not where it was recorded");
  return Error::success();
}

void TwinWriter::writeDebugSections(raw_ostream &out) const {
  for (const Line &line : lines)
    if (isCopiedDebugSection(line.section))
      writeRenamed(out, line.text);
}

Error TwinWriter::write(raw_ostream &out) const {
  // Sections are laid out in the order in which they first appear.
  std::string original =
      formatv("\t.section\t{0},\"ax\",@progbits", kTextSection);
  std::string twin = original + ",unique,0";
  out << original << '\n' << twin << "\n\t.text\n";
  writeOriginal(out);
  out << "\n# The twin: the same code, but each promotion point is a jump.\n"
      << twin << '\n';
  if (Error error = writeTwin(out))
    return error;
  writeDebugSections(out);
  return Error::success();
}

Error mlir::tpal::appendTwinToAssembly(SmallVectorImpl<char> &assembly) {
  SmallVector<char, 0> result;
  raw_svector_ostream out(result);
  if (Error error = TwinWriter({assembly.data(), assembly.size()}).write(out))
    return error;
  assembly = std::move(result);
  return Error::success();
}
