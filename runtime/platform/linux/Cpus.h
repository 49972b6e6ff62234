//===- Cpus.h - The CPUs that a process may use -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_PLATFORM_LINUX_CPUS_H
#define TPAL_RUNTIME_PLATFORM_LINUX_CPUS_H

#include <optional>
#include <sched.h>
#include <string>

namespace tpal {

/// Returns the CPUs of the whole process, although this thread may be pinned.
std::optional<cpu_set_t> readAffinity();

/// Returns the CPUs' worth of time that the process's cgroups allow, rounded
/// up, if they set a limit. /proc and /sys are looked for under `root`.
std::optional<unsigned> readCpuQuota(const std::string &root = "");

} // namespace tpal

#endif // TPAL_RUNTIME_PLATFORM_LINUX_CPUS_H
