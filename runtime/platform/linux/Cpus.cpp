//===- Cpus.cpp - The CPUs that a process may use -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "platform/linux/Cpus.h"

#include <algorithm>
#include <cstdlib>
#include <dlfcn.h>
#include <fstream>
#include <link.h>
#include <sstream>
#include <string_view>
#include <unistd.h>
#include <vector>

using namespace tpal;

/// Returns the paths of the OpenMP runtimes that are loaded. Each wheel has its
/// own copy, under a name such as libgomp-a34b3233.so.1.
static std::vector<std::string> findOpenMPRuntimes() {
  std::vector<std::string> paths;
  auto visit = [](dl_phdr_info *object, size_t, void *found) {
    std::string_view path = object->dlpi_name;
    std::string_view name = path.substr(path.rfind('/') + 1);
    name = name.substr(0, name.find_first_of(".-"));
    if (name == "libgomp" || name == "libomp" || name == "libiomp5")
      static_cast<std::vector<std::string> *>(found)->emplace_back(path);
    return 0;
  };
  dl_iterate_phdr(visit, &paths);
  return paths;
}

static void addOpenMPPlaces(void *runtime, cpu_set_t &mask) {
  auto countPlaces =
      reinterpret_cast<int (*)()>(dlsym(runtime, "omp_get_num_places"));
  auto countCpus =
      reinterpret_cast<int (*)(int)>(dlsym(runtime, "omp_get_place_num_procs"));
  auto listCpus = reinterpret_cast<void (*)(int, int *)>(
      dlsym(runtime, "omp_get_place_proc_ids"));
  if (!countPlaces || !countCpus || !listCpus)
    return;
  for (int place = 0; place < countPlaces(); ++place) {
    std::vector<int> cpus(countCpus(place));
    listCpus(place, cpus.data());
    for (int cpu : cpus)
      CPU_SET(cpu, &mask);
  }
}

std::optional<cpu_set_t> tpal::readAffinity() {
  cpu_set_t mask, main;
  if (sched_getaffinity(0, sizeof(mask), &mask) != 0)
    return std::nullopt;
  if (sched_getaffinity(getpid(), sizeof(main), &main) == 0)
    CPU_OR(&mask, &mask, &main);

  // Under these, OpenMP pins the main thread too, to the first of its places.
  constexpr const char *kBindings[] = {"OMP_PROC_BIND", "OMP_PLACES",
                                       "GOMP_CPU_AFFINITY", "KMP_AFFINITY"};
  if (std::none_of(std::begin(kBindings), std::end(kBindings), std::getenv))
    return mask;
  for (const std::string &path : findOpenMPRuntimes()) {
    if (void *runtime = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
      addOpenMPPlaces(runtime, mask);
      dlclose(runtime);
    }
  }
  return mask;
}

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

static bool listsCpu(const std::string &controllers) {
  return ("," + controllers + ",").find(",cpu,") != std::string::npos;
}

/// Undoes the escapes of mountinfo, such as \040 for a space.
static std::string unescape(std::string path) {
  for (size_t at = 0; (at = path.find('\\', at)) != std::string::npos; ++at)
    path.replace(at, 4, 1,
                 std::strtol(path.substr(at + 1, 3).c_str(), nullptr, 8));
  return path;
}

namespace {
/// A mount of the cgroup `group`, and of those beneath it.
struct Mount {
  bool isUnified;
  /// Empty for the root.
  std::string group, directory;
};
} // namespace

/// Returns the mounts that may hold a limit on CPU time.
static std::vector<Mount> readMounts(const std::string &root) {
  std::vector<Mount> mounts;
  std::ifstream table(root + "/proc/self/mountinfo");
  for (std::string line; std::getline(table, line);) {
    std::istringstream fields(line);
    std::string skipped, group, directory, type, options;
    fields >> skipped >> skipped >> skipped >> group >> directory;
    while (fields >> skipped && skipped != "-")
      continue;
    fields >> type >> skipped >> options;
    if (type == "cgroup2" || (type == "cgroup" && listsCpu(options)))
      mounts.push_back({type == "cgroup2", group == "/" ? "" : unescape(group),
                        root + unescape(directory)});
  }
  return mounts;
}

std::optional<unsigned> tpal::readCpuQuota(const std::string &root) {
  std::optional<unsigned> tightest;
  std::vector<Mount> mounts = readMounts(root);
  std::ifstream groups(root + "/proc/self/cgroup");
  std::string id, controllers, group;
  while (std::getline(groups, id, ':') &&
         std::getline(groups, controllers, ':') &&
         std::getline(groups, group)) {
    for (const Mount &mount : mounts) {
      if (mount.isUnified ? !controllers.empty() : !listsCpu(controllers))
        continue;
      // In a namespace the names may differ, and the mount is then our group.
      bool isBeneath = (group + "/").rfind(mount.group + "/", 0) == 0;
      std::string path = isBeneath ? group.substr(mount.group.size()) : "";
      // Every ancestor limits us too.
      for (size_t end = path.size(); end != std::string::npos;
           end = path.rfind('/')) {
        path.resize(end);
        if (std::optional<unsigned> quota =
                readGroupQuota(mount.directory + path))
          tightest = std::min(*quota, tightest.value_or(*quota));
      }
    }
  }
  return tightest;
}
