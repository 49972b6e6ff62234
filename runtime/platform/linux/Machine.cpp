//===- Machine.cpp - What the host gives us -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "platform/linux/Machine.h"

#include <algorithm>
#include <climits>

#include <fstream>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>

using namespace tpal;

/// Reads the limit of one cgroup. "No limit" is `max` in v2 and -1 in v1.
static std::optional<unsigned> readGroupQuota(const std::string &directory) {
  long long quota = 0, period = 0;
  if (!(std::ifstream(directory + "/cpu.max") >> quota >> period)) {
    std::ifstream(directory + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(directory + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0)
    return std::nullopt;
  return (quota + period - 1) / period;
}

static bool exists(const std::string &path) {
  return access(path.c_str(), F_OK) == 0;
}

std::optional<unsigned> tpal::readCpuQuota(const std::string &root) {
  std::optional<unsigned> tightest;
  std::ifstream groups(root + "/proc/self/cgroup");
  std::string id, controllers, path;
  while (std::getline(groups, id, ':') &&
         std::getline(groups, controllers, ':') && std::getline(groups, path)) {
    std::string mount = root + "/sys/fs/cgroup/";
    if (("," + controllers + ",").find(",cpu,") != std::string::npos)
      mount += exists(mount + controllers) ? controllers : "cpu";
    else if (!controllers.empty())
      continue;

    // Every ancestor limits us too, and a container may mount only some.
    while (true) {
      if (std::optional<unsigned> quota = readGroupQuota(mount + path))
        tightest = std::min(*quota, tightest.value_or(*quota));
      size_t slash = path.rfind('/');
      if (slash == std::string::npos)
        break;
      path.resize(slash);
    }
  }
  return tightest;
}

/// A caller may be pinned to one CPU, as in an OpenMP team, while the process
/// has more. So this adds the main thread's mask to the caller's.
static bool readAffinity(cpu_set_t &mask) {
  cpu_set_t main;
  if (sched_getaffinity(0, sizeof(mask), &mask) != 0)
    return false;
  if (sched_getaffinity(getpid(), sizeof(main), &main) == 0)
    CPU_OR(&mask, &mask, &main);
  return true;
}

unsigned tpal::countUsableCpus(const std::string &root) {
  cpu_set_t mask;
  unsigned cpus = readAffinity(mask) ? CPU_COUNT(&mask)
                                     : std::thread::hardware_concurrency();
  return std::max(1U, std::min(cpus, readCpuQuota(root).value_or(cpus)));
}

namespace {
struct Stack {
  uintptr_t bottom = 0;
  size_t size = 0;
};
} // namespace

/// Returns the calling thread's; an empty one if that is not known.
static Stack findStack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0)
    return {};
  void *bottom = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &bottom, &size);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<uintptr_t>(bottom), size};
}

size_t tpal::chooseWorkerStackSize() {
  // Only touched pages cost memory, but "unlimited" must become some number.
  constexpr size_t kUnlimited = size_t{1} << 30;
  rlimit limit;
  if (getrlimit(RLIMIT_STACK, &limit) != 0)
    limit.rlim_cur = kSmallestFullStack;
  if (limit.rlim_cur == RLIM_INFINITY)
    return kUnlimited;

  return std::max({kSmallestFullStack, findStack().size,
                   static_cast<size_t>(limit.rlim_cur)});
}

size_t tpal::measureStackRoom() {
  constexpr size_t kReserve = size_t{256} << 10;
  static thread_local Stack stack = findStack();
  size_t room =
      reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - stack.bottom;
  if (room > stack.size)
    return SIZE_MAX;
  return room - std::min({room, kReserve, stack.size / 4});
}

void tpal::askForHugePages(void *start, size_t size) {
  size_t skipped = -reinterpret_cast<uintptr_t>(start) % getpagesize();
  madvise(static_cast<char *>(start) + skipped, size - skipped, MADV_HUGEPAGE);
}

/// glibc takes the loaded objects' thread-local storage out of a thread's
/// stack.
static size_t measureThreadLocalStorage() {
  size_t total = 0;
  auto addObject = [](dl_phdr_info *object, size_t, void *sum) {
    for (unsigned number = 0; number < object->dlpi_phnum; ++number) {
      const auto &segment = object->dlpi_phdr[number];
      if (segment.p_type == PT_TLS)
        *static_cast<size_t *>(sum) += segment.p_memsz + segment.p_align;
    }
    return 0;
  };
  dl_iterate_phdr(addObject, &total);
  return total;
}

int tpal::startThread(pthread_t &thread, const char *name, size_t stackSize,
                      void *(*run)(void *), void *argument) {
  // Some targets allow nothing as small as TPAL_STACK_KB does.
  stackSize = std::max<size_t>(stackSize, PTHREAD_STACK_MIN);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  int error = pthread_attr_setstacksize(
      &attributes, stackSize + measureThreadLocalStorage());
  if (!error)
    error = pthread_create(&thread, &attributes, run, argument);
  pthread_attr_destroy(&attributes);
  if (error)
    return error;

  pthread_setname_np(thread, name);
  if (cpu_set_t mask; readAffinity(mask))
    pthread_setaffinity_np(thread, sizeof(mask), &mask);
  return 0;
}
