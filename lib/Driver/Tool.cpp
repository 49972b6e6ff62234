//===- Tool.cpp - What every tool's main needs ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Driver/Tool.h"

#include "TPAL/Driver/ScratchFile.h"
#include "mlir/Support/FileUtilities.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

#include <cerrno>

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
  // LLVM gives up in this way on, say, an intrinsic that the target lacks.
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
    (void)reportError(Twine("cannot generate code: ") + reason);
    llvm::sys::RunInterruptHandlers();
    std::_Exit(1);
  });
}

LogicalResult tpal::reportError(const Twine &message) {
  llvm::WithColor::error(llvm::errs(), program_invocation_short_name)
      << message << '\n';
  return failure();
}

std::unique_ptr<llvm::MemoryBuffer> tpal::readInput(StringRef path) {
  std::string error;
  std::unique_ptr<llvm::MemoryBuffer> file = openInputFile(path, &error);
  if (!file) {
    (void)reportError(error);
    return nullptr;
  }
  StringRef contents = file->getBuffer();
  if (!contents.consume_front("\xEF\xBB\xBF"))
    return file;
  return llvm::MemoryBuffer::getMemBufferCopy(contents,
                                              file->getBufferIdentifier());
}

LogicalResult tpal::checkDistinct(StringRef input, StringRef output) {
  if (output == "-" || !fs::is_regular_file(output) ||
      !fs::equivalent(input == "-" ? "/dev/stdin" : input, output))
    return success();
  return reportError("the output '" + output + "' would overwrite an input");
}

static std::error_code writeInPlace(StringRef path, StringRef contents) {
  std::error_code error;
  llvm::raw_fd_ostream stream(path, error);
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
