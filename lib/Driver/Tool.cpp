//===- Tool.cpp - What every tool's main needs ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Driver/Tool.h"

#include "TPAL/Driver/Reader/Guard.h"
#include "TPAL/Driver/Reader/Source.h"
#include "TPAL/Driver/ScratchFile.h"
#include "TPAL/Transforms/Validation/Limits.h"
#include "mlir/IR/MLIRContext.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"
#include "llvm/Support/WithColor.h"

#include <cerrno>
#include <csignal>

using namespace mlir;
namespace cl = llvm::cl;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

void tpal::parseCommandLine(int argc, char **argv, cl::OptionCategory &category,
                            StringRef overview) {
  cl::HideUnrelatedOptions(category);
  cl::AddExtraVersionPrinter(
      [](raw_ostream &stream) { stream << "TPAL version " TPAL_VERSION "\n"; });
  cl::ParseCommandLineOptions(argc, argv, overview);
}

LogicalResult tpal::reportError(const Twine &message) {
  llvm::WithColor::error(llvm::errs(), program_invocation_short_name)
      << message << '\n';
  return failure();
}

/// Runs no destructors and frees nothing: a crash may have damaged the heap,
/// and so may upstream's parser when it fails.
[[noreturn]] static void exitWithFailure() {
  llvm::outs().flush();
  llvm::sys::RunInterruptHandlers();
  std::_Exit(1);
}

void tpal::compileOrExit(function_ref<LogicalResult()> compile) {
  std::optional<std::string> crash = runCompilation([&] {
    if (failed(compile()))
      exitWithFailure();
  });
  if (!crash)
    return;
  (void)reportError("the compiler gave up: " + *crash);
  exitWithFailure();
}

/// Reads what may have no end, up to just past the limit.
static llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
readStream(StringRef path) {
  bool isStandardInput = path == "-";
  fs::file_t file = fs::getStdinHandle();
  if (!isStandardInput)
    if (std::error_code error = fs::openFileForRead(path, file))
      return error;
  llvm::scope_exit close([&] {
    if (!isStandardInput)
      std::ignore = fs::closeFile(file);
  });

  SmallVector<char, 0> contents, chunk(fs::DefaultReadChunkSize);
  while (contents.size() <= tpal::kMaxSourceBytes) {
    llvm::Expected<size_t> count = fs::readNativeFile(file, chunk);
    if (!count)
      return llvm::errorToErrorCode(count.takeError());
    if (*count == 0)
      break;
    contents.append(chunk.begin(), chunk.begin() + *count);
  }
  return std::make_unique<llvm::SmallVectorMemoryBuffer>(
      std::move(contents), isStandardInput ? "<stdin>" : path);
}

std::unique_ptr<llvm::MemoryBuffer> tpal::readInput(StringRef path) {
  auto file = path != "-" && fs::is_regular_file(path)
                  ? llvm::MemoryBuffer::getFile(path)
                  : readStream(path);
  if (file)
    return std::move(*file);
  (void)reportError("cannot open input file '" + path +
                    "': " + file.getError().message());
  return nullptr;
}

std::unique_ptr<llvm::MemoryBuffer>
tpal::readSource(StringRef path, const DialectRegistry &dialects) {
  std::unique_ptr<llvm::MemoryBuffer> source = readInput(path);
  if (!source)
    return nullptr;
  MLIRContext context(dialects, MLIRContext::Threading::DISABLED);
  std::optional<Refusal> refusal = vetSource(source, context);
  if (!refusal)
    return source;
  llvm::WithColor::error(llvm::errs(),
                         refusal->getPlace(source->getBufferIdentifier()))
      << refusal->message << '\n';
  return nullptr;
}

LogicalResult tpal::checkDistinct(StringRef input, StringRef output) {
  if (output == "-" || !fs::is_regular_file(output) ||
      !fs::equivalent(input == "-" ? "/dev/stdin" : input, output))
    return success();
  return reportError("the output '" + output + "' would overwrite an input");
}

static std::error_code writeInPlace(StringRef path, StringRef contents) {
  // A closed pipe and a limit on file sizes are errors like any other.
  auto onClosedPipe = std::signal(SIGPIPE, SIG_IGN);
  auto onLargeFile = std::signal(SIGXFSZ, SIG_IGN);
  llvm::scope_exit restore([&] {
    std::signal(SIGPIPE, onClosedPipe);
    std::signal(SIGXFSZ, onLargeFile);
  });
  std::error_code error;
  std::optional<llvm::raw_fd_ostream> file;
  llvm::raw_fd_ostream &stream =
      path == "-" ? llvm::outs() : file.emplace(path, error);
  if (error)
    return error;
  stream << contents;
  stream.flush();
  error = stream.error();
  stream.clear_error();
  return error;
}

static std::error_code replaceFile(StringRef file, StringRef contents,
                                   unsigned mode) {
  // A symbolic link stays, and its target is replaced.
  SmallString<128> target;
  if (fs::real_path(file, target))
    target = file;
  tpal::ScratchFile scratch;
  std::error_code error = scratch.create(path::parent_path(target), "", mode);
  if (!error)
    error = writeInPlace(scratch.getPath(), contents);
  return error ? error : fs::rename(scratch.getPath(), target);
}

LogicalResult tpal::writeOutput(StringRef path, StringRef contents,
                                bool isExecutable) {
  // It may be a file that the shell has opened for appending.
  if (path == "/dev/stdout")
    path = "-";
  bool isSpecial =
      path == "-" || (fs::exists(path) && !fs::is_regular_file(path));
  unsigned mode = isExecutable ? fs::all_all : fs::all_read | fs::all_write;
  if (std::error_code error = isSpecial ? writeInPlace(path, contents)
                                        : replaceFile(path, contents, mode))
    return reportError("cannot write '" + path + "': " + error.message());
  return success();
}

std::string tpal::getLibraryDirectory() {
  std::string tool = fs::getMainExecutable(program_invocation_name, nullptr);
  SmallString<128> directory;
  // As installed, and as in the build tree.
  for (StringRef relative : {TPAL_BINDIR_TO_LIBDIR, "../lib"}) {
    directory = path::parent_path(tool);
    path::append(directory, relative);
    path::remove_dots(directory, /*remove_dot_dot=*/true);
    if (fs::is_directory(directory))
      break;
  }
  return std::string(directory);
}

std::vector<std::string> tpal::getRunnerUtilities() {
  std::vector<std::string> libraries{TPAL_RUNNER_UTILS};
  // A wheel brings its own.
  std::string directory = getLibraryDirectory();
  for (std::string &library : libraries)
    if (std::string own = (directory + "/" + path::filename(library)).str();
        fs::exists(own))
      library = own;
  return libraries;
}
