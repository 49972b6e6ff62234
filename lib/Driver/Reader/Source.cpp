//===- Source.cpp - Input that is not yet trusted -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// On damaged bytecode, MLIR's reader may loop, allocate without bound or
// corrupt the heap. So a copy of this process reads it, and sends it back as
// text.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Driver/Reader/Source.h"

#include "CrashSignals.h"
#include "TPAL/Conversion/Assembly/Reader.h"
#include "TPAL/Transforms/Validation/Limits.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Operation.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/thread.h"

#include <fcntl.h>
#include <fstream>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::tpal;

/// The last byte of the child's answer says what it is, and that it is whole.
/// The exit status cannot, since the host may reap that.
constexpr char kEndOfText = '\0', kEndOfError = '\1';
constexpr std::optional<unsigned> kReaderStackBytes = 64 << 20;

/// Makes this process die quietly on a crash, an endless loop or a huge buffer.
static void confineChild(size_t inputBytes) {
  auto limit = [](auto resource, rlim_t value) {
    rlimit both = {value, value};
    setrlimit(resource, &both);
  };
  size_t mappedPages = 0;
  std::ifstream("/proc/self/statm") >> mappedPages;
  if (mappedPages > 0)
    limit(RLIMIT_AS,
          mappedPages * getpagesize() + (size_t{1} << 30) + 1024 * inputBytes);
  limit(RLIMIT_CPU, 2 + (inputBytes >> 17));
  limit(RLIMIT_CORE, 0);
  for (int signal : kCrashSignals)
    std::signal(signal, [](int) { _exit(1); });
  // This runs first, so the host's handlers and buffers are left alone.
  std::atexit([] { _exit(1); });
  close(STDERR_FILENO);
}

/// Prints `bytecode` as text, or else the first error in it, and exits.
[[noreturn]] static void disassembleAndExit(const llvm::MemoryBuffer &bytecode,
                                            MLIRContext &context, int output) {
  llvm::raw_fd_ostream stream(output, /*shouldClose=*/false);
  auto finish = [&](char end) {
    (stream << end).flush();
    _exit(0);
  };
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
      return;
    stream << diagnostic;
    finish(kEndOfError);
  });
  // Whether those are welcome, and the ops valid, is decided from the text.
  context.allowUnregisteredDialects();
  FallbackAsmResourceMap resources;
  ParserConfig config(&context, /*verifyAfterParse=*/false, &resources);
  // Resources are used in place, and may need any alignment up to a page.
  auto aligned = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      bytecode.getBufferSize(), bytecode.getBufferIdentifier(),
      llvm::Align(getpagesize()));
  llvm::copy(bytecode.getBuffer(), aligned->getBufferStart());
  Block block;
  if (failed(readBytecodeFile(*aligned, &block, config)))
    _exit(1);

  OpPrintingFlags flags;
  flags.printGenericOpForm().enableDebugInfo();
  flags.elideLargeElementsAttrs(INT64_MAX).elideLargeResourceString(INT64_MAX);
  for (Operation &op : llvm::make_early_inc_range(block)) {
    // Aliases and resources are printed only with an op that has no parent.
    op.remove();
    AsmState state(&op, flags, /*locationMap=*/nullptr, &resources);
    op.print(stream, state);
  }
  finish(kEndOfText);
  llvm_unreachable("the process has ended");
}

static std::optional<Refusal> disassemble(const llvm::MemoryBuffer &bytecode,
                                          MLIRContext &context,
                                          SmallVectorImpl<char> &text) {
  auto cannotStart = [](int error) {
    return Refusal{"cannot start a process to read the bytecode: " +
                   llvm::sys::StrError(error)};
  };
  std::array<int, 2> ends;
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    return cannotStart(errno);
  auto [reader, writer] = ends;
  pid_t child = fork();
  if (child == 0) {
    close(reader);
    confineChild(bytecode.getBufferSize());
    // Neither an exception nor a guard's jump leaves a new thread, so the copy
    // never goes back to the caller's code, to run that a second time.
    llvm::thread(kReaderStackBytes, [&, output = writer] {
      disassembleAndExit(bytecode, context, output);
    }).join();
  }
  int forkError = errno;
  close(writer);
  llvm::consumeError(llvm::sys::fs::readNativeFileToEOF(reader, text));
  close(reader);
  if (child < 0)
    return cannotStart(forkError);
  llvm::sys::RetryAfterSignal(-1, waitpid, child, nullptr, 0);

  StringRef answer(text.data(), text.size());
  if (answer.consume_back({&kEndOfError, 1}))
    return Refusal{("cannot read the bytecode: " + answer).str()};
  if (!answer.ends_with({&kEndOfText, 1}))
    return Refusal{
        "cannot read the bytecode: it is corrupt, or nests too deep"};
  text.pop_back();
  return std::nullopt;
}

std::string Refusal::getPlace(StringRef file) const {
  if (line == 0)
    return file.str();
  return (file + ":" + Twine(line) + ":" + Twine(column)).str();
}

std::optional<Refusal>
tpal::vetSource(std::unique_ptr<llvm::MemoryBuffer> &source,
                MLIRContext &context) {
  auto replace = [&](StringRef text) {
    source = llvm::MemoryBuffer::getMemBufferCopy(
        text, source->getBufferIdentifier());
  };
  StringRef bytes = source->getBuffer();
  if (bytes.size() > kMaxSourceBytes)
    return Refusal{"the input is larger than " +
                   std::to_string(kMaxSourceBytes >> 30) + " GiB"};

  if (isBytecode(*source)) {
    llvm::SmallString<0> text;
    std::optional<Refusal> refusal = disassemble(*source, context, text);
    if (!refusal) {
      replace(text);
      refusal = checkText(source->getBuffer());
    }
    // The user has never seen those lines.
    return refusal ? std::optional(Refusal{refusal->message}) : std::nullopt;
  }
  if (ArrayRef units(bytes.data(), bytes.size());
      llvm::hasUTF16ByteOrderMark(units)) {
    std::string text;
    if (units.size() % 2 != 0 || !llvm::convertUTF16ToUTF8String(units, text))
      return Refusal{"the input starts as UTF-16 text does, but is not that"};
    replace(text);
  }
  if (std::optional<std::string> plain = replaceOddBlanks(source->getBuffer()))
    replace(*plain);
  // Assembly has signs that MLIR has not, and nothing that nests.
  return isAssembly(*source) ? std::nullopt : checkText(source->getBuffer());
}
