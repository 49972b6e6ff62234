//===- Linker.cpp - Linking with the system's C compiler ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Linker.h"

#include "TPAL/Driver/ScratchFile.h"
#include "TPAL/Driver/Tool.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/StringSaver.h"

#include <set>

using namespace mlir;
using namespace mlir::tpal;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;
using Command = std::vector<std::string>;

static LogicalResult create(ScratchFile &file, StringRef suffix) {
  SmallString<128> directory;
  path::system_temp_directory(/*erasedOnReboot=*/true, directory);
  if (std::error_code error =
          file.create(directory, suffix, fs::owner_read | fs::owner_write))
    return reportError("cannot create a temporary file in '" + directory +
                       "': " + error.message());
  return success();
}

static std::optional<std::string> findProgram(StringRef name) {
  llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(name);
  if (found && fs::can_execute(*found))
    return *found;
  return std::nullopt;
}

/// As in make, CC may hold a command with its arguments.
static FailureOr<Command> findDriver() {
  StringRef chosen = StringRef(std::getenv("CC")).trim();
  if (chosen.empty()) {
    for (StringRef name : {"cc", "clang", "gcc"})
      if (std::optional<std::string> driver = findProgram(name))
        return Command{*driver};
    return reportError("linking needs a C compiler, but none of cc, clang and "
                       "gcc is on PATH; install one, or name one in CC");
  }
  if (std::optional<std::string> driver = findProgram(chosen))
    return Command{*driver};

  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(chosen, saver, words);
  Command command(words.begin(), words.end());
  std::optional<std::string> driver;
  if (!command.empty() && !command.front().empty())
    driver = findProgram(command.front());
  if (!driver)
    return reportError("cannot run '" + chosen + "', the C compiler in CC");
  command.front() = *driver;
  return command;
}

/// An absolute path holds in any directory, and is never taken for an option.
static std::string makeAbsolute(StringRef file) {
  SmallString<128> absolute = file;
  if (fs::make_absolute(absolute))
    return file.str();
  path::remove_dots(absolute);
  return std::string(absolute);
}

static bool isSharedLibrary(StringRef file) {
  llvm::file_magic kind;
  return !llvm::identify_magic(file, kind) &&
         kind == llvm::file_magic::elf_shared_object;
}

static void addLibraries(Command &command, const LinkOptions &options) {
  // A program that is copied elsewhere can take its libraries along.
  SetVector<std::string, Command, std::set<std::string>> searchedAtRunTime;
  searchedAtRunTime.insert("$ORIGIN");
  auto addFile = [&](const Twine &file) {
    const std::string &added = command.emplace_back(makeAbsolute(file.str()));
    if (isSharedLibrary(added))
      searchedAtRunTime.insert(path::parent_path(added).str());
  };

  for (const std::string &file : options.files)
    addFile(file);
  for (const std::string &directory : options.directories) {
    command.push_back("-L" + makeAbsolute(directory));
    searchedAtRunTime.insert(makeAbsolute(directory));
  }
  for (const std::string &library : options.libraries)
    command.push_back("-l" + library);

  std::string own = getLibraryDirectory();
  if (!options.isSharedLibrary)
    addFile(own + "/libtpal_start.a");
  addFile(own + "/" TPAL_RUNTIME_FILE);
  // The runner utilities bring all of LLVM into a process.
  command.push_back("-Wl,--as-needed");
  for (const std::string &library : getRunnerUtilities())
    addFile(library);
  llvm::append_values(command, "-lm", "-pthread");
  for (const std::string &directory : searchedAtRunTime)
    llvm::append_values(command, "-Xlinker", "-rpath=" + directory);
}

/// Whether GNU ld, gold or lld says in `log` that it could not find `name`.
static bool isReportedUndefined(StringRef log, StringRef name) {
  return log.contains(("undefined reference to `" + name + "'").str()) ||
         log.contains(("undefined reference to '" + name + "'").str()) ||
         log.contains(("undefined symbol: " + name + "\n").str());
}

/// Repeats the linker's complaints of the module's undefined symbols, at their
/// declarations.
static void reportUndefined(ModuleOp module, StringRef log, bool isError) {
  for (auto symbol : module.getOps<SymbolOpInterface>()) {
    if (!isReportedUndefined(log, symbol.getName()))
      continue;
    Location loc = symbol.getLoc();
    (isError ? emitError(loc) : emitWarning(loc))
        << "undefined symbol '" << symbol.getName() << "': "
        << (isError ? "it is in neither the program nor a linked library"
                    : "the program that loads this library must define it");
  }
}

std::unique_ptr<llvm::MemoryBuffer>
tpal::link(ModuleOp module, StringRef object, const LinkOptions &options) {
  Command command = findDriver().value_or(Command());
  ScratchFile input, output, log;
  if (command.empty() || failed(create(input, ".o")) ||
      failed(create(output, ".out")) || failed(create(log, ".log")) ||
      failed(writeOutput(input.getPath(), object)))
    return nullptr;

  llvm::append_values(command, "-o", makeAbsolute(output.getPath()),
                      makeAbsolute(input.getPath()));
  // A library's functions call each other, not their namesakes in its host.
  if (options.isSharedLibrary)
    llvm::append_values(command, "-shared", "-Wl,-Bsymbolic-functions",
                        "-Wl,-z,defs", "-Wl,--warn-unresolved-symbols");
  addLibraries(command, options);

  std::string error;
  int status = llvm::sys::ExecuteAndWait(
      command.front(), llvm::to_vector_of<StringRef>(command),
      /*Env=*/std::nullopt, {StringRef(), log.getPath(), log.getPath()},
      /*SecondsToWait=*/0, /*MemoryLimit=*/0, &error);
  if (std::unique_ptr<llvm::MemoryBuffer> messages = readInput(log.getPath())) {
    llvm::errs() << messages->getBuffer();
    reportUndefined(module, messages->getBuffer(), /*isError=*/status != 0);
  }

  std::unique_ptr<llvm::MemoryBuffer> linked;
  if (status == 0)
    linked = readInput(output.getPath());
  if (linked && linked->getBufferSize() != 0)
    return linked;
  (void)reportError("linking with '" + command.front() + "' failed" +
                    (error.empty() ? "" : ": " + error));
  return nullptr;
}
