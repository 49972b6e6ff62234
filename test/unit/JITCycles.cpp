//===- JITCycles.cpp - Compiling and dropping leaves nothing behind -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Takes the kernels of test/Guest. Each cycle reads, lowers, loads, runs and
// drops them. Run it without glibc's thread caches, which count as heap in use.
//
//===----------------------------------------------------------------------===//

#include "Memory.h"
#include "TPAL/Driver/Program.h"
#include "TPAL/Target/CodeGen/JIT.h"
#include "tpal/tpal.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;
using namespace mlir::tpal;
namespace cl = llvm::cl;

static bool runCycle(const ProgramOptions &options) {
  std::unique_ptr<Program> program = Program::read(options);
  if (!program || failed(program->lower(/*isWholeProgram=*/false)))
    return false;
  JITOptions jit;
  jit.pointForm = options.pointForm;
  std::unique_ptr<JITModule> code =
      JITModule::create(program->getModule(), jit);
  if (!code)
    return false;
  // This returns only if a beat reaches its loop, and a thief helps.
  auto *meet = reinterpret_cast<int64_t (*)()>(code->lookup("meet"));
  return meet && meet() == 3;
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::OptionCategory category("tpal-jit-cycles options");
  ProgramOptions options(category);
  cl::opt<unsigned> cycles("cycles", cl::Required, cl::cat(category));
  cl::ParseCommandLineOptions(argc, argv);

  constexpr unsigned kWarmUpCycles = 5;
  long heap = 0, mapped = 0;
  for (unsigned cycle = 0; cycle < kWarmUpCycles + cycles; ++cycle) {
    if (cycle == kWarmUpCycles) {
      heap = measureHeap();
      mapped = measureMappedData();
    }
    if (!runCycle(options))
      return 1;
  }
  heap = measureHeap() - heap;
  mapped = measureMappedData() - mapped;
  llvm::outs() << cycles << " cycles, " << tpal_get_counter("rollforwards")
               << " rollforwards: " << heap << " more bytes of heap, " << mapped
               << " mapped\n";
  // Less than the allocator's smallest block, so any steady leak exceeds it.
  constexpr long kHeapPerCycle = 24, kMappedSlack = 64 << 10;
  return heap > kHeapPerCycle * cycles || mapped > kMappedSlack;
}
