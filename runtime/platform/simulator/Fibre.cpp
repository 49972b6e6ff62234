//===- Fibre.cpp - A thread that runs only when switched to ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// A fortified longjmp refuses to go to another stack.
#undef _FORTIFY_SOURCE

#include "platform/simulator/Fibre.h"

#include "platform/Memory.h"

#include <algorithm>
#include <link.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <utility>

using namespace tpal;
using namespace tpal::simulator;

static constexpr size_t kGuardBytes = size_t{64} << 10;

namespace {
/// The real thread's block of this library's thread-local variables.
struct Block {
  char *data = nullptr;
  size_t size = 0;
  /// How a new thread's starts; the rest is zero.
  const char *image = nullptr;
  size_t imageSize = 0;
};
} // namespace

static thread_local Block block;

static int findBlock(dl_phdr_info *object, size_t, void *) {
  auto *data = static_cast<char *>(object->dlpi_tls_data);
  auto own = reinterpret_cast<uintptr_t>(&block);
  for (unsigned number = 0; number < object->dlpi_phnum; ++number) {
    const auto &segment = object->dlpi_phdr[number];
    if (segment.p_type != PT_TLS ||
        own - reinterpret_cast<uintptr_t>(data) >= segment.p_memsz)
      continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    auto *image = reinterpret_cast<char *>(object->dlpi_addr + segment.p_vaddr);
    block = {data, segment.p_memsz, image, segment.p_filesz};
  }
  return 0;
}

Fibre::~Fibre() {
  if (stack)
    munmap(stack, size);
}

bool Fibre::prepare(size_t stackSize, void (*run)()) {
  size = stackSize + 2 * kGuardBytes;
  void *memory =
      mmap(nullptr, size, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED)
    return false;
  stack = memory;
  mprotect(stack, kGuardBytes, PROT_NONE);

  if (!block.data)
    dl_iterate_phdr(findBlock, nullptr);
  threadLocals.assign(block.image, block.image + block.imageSize);
  threadLocals.resize(block.size);
  body = run;
  hasStarted = false;
  return true;
}

void Fibre::switchTo(Fibre &next) {
  Block shared = block;
  threadLocals.assign(shared.data, shared.data + shared.size);
  std::copy(next.threadLocals.begin(), next.threadLocals.end(), shared.data);
  block = shared;
  // Unlike swapcontext, these make no system call.
  if (_setjmp(registers) != 0)
    return;
  if (std::exchange(next.hasStarted, true))
    _longjmp(next.registers, 1);
  next.launch();
}

void Fibre::launch() {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_sp = static_cast<char *>(stack) + kGuardBytes;
  context.uc_stack.ss_size = size - kGuardBytes;
  declareStack(context.uc_stack.ss_sp, context.uc_stack.ss_size);
  makecontext(&context, body, 0);
  setcontext(&context);
}
