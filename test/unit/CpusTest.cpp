//===- CpusTest.cpp - Reading the limits of cgroups -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "platform/linux/Cpus.h"

#include "gtest/gtest.h"

#include <filesystem>
#include <fstream>

using namespace tpal;
namespace fs = std::filesystem;

namespace {
struct CpuQuota : testing::Test {
  void SetUp() override {
    root = testing::TempDir() + "tpal-XXXXXX";
    ASSERT_NE(mkdtemp(root.data()), nullptr);
  }
  void TearDown() override { fs::remove_all(root); }

  void write(const std::string &path, const std::string &contents) {
    fs::create_directories(fs::path(root + path).parent_path());
    std::ofstream(root + path) << contents;
  }

  void mount(const std::string &group, const std::string &directory,
             const std::string &typeAndOptions) {
    mounts += "30 25 0:26 " + group + " " + directory + " rw shared:4 - " +
              typeAndOptions + "\n";
    write("/proc/self/mountinfo", mounts);
  }

  std::string root, mounts = "22 1 0:20 / /proc rw - proc proc rw\n";
};
} // namespace

TEST_F(CpuQuota, IsAbsentWithoutALimit) {
  EXPECT_EQ(readCpuQuota(root), std::nullopt);
  mount("/", "/sys/fs/cgroup", "cgroup2 cgroup2 rw");
  write("/proc/self/cgroup", "0::/\n");
  write("/sys/fs/cgroup/cpu.max", "max 100000\n");
  EXPECT_EQ(readCpuQuota(root), std::nullopt);
}

TEST_F(CpuQuota, TakesTheTightestAncestorAndRoundsUp) {
  mount("/", "/sys/fs/cgroup", "cgroup2 cgroup2 rw");
  write("/proc/self/cgroup", "0::/pod/job\n");
  write("/sys/fs/cgroup/pod/job/cpu.max", "800000 100000\n");
  write("/sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  EXPECT_EQ(readCpuQuota(root), 3U);
}

TEST_F(CpuQuota, ReadsVersionOne) {
  mount("/", "/sys/fs/cgroup/cpu,cpuacct", "cgroup cgroup rw,cpu,cpuacct");
  write("/proc/self/cgroup", "4:cpu,cpuacct:/job\n");
  write("/sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "-1\n");
  write("/sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(readCpuQuota(root), std::nullopt);
  write("/sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "100000\n");
  EXPECT_EQ(readCpuQuota(root), 1U);
}

TEST_F(CpuQuota, ReadsVersionOneInAContainer) {
  mount("/docker/1", "/sys/fs/cgroup/cpu", "cgroup cgroup rw,cpu,cpuacct");
  write("/proc/self/cgroup", "5:cpuset:/docker/1\n4:cpu,cpuacct:/docker/1\n");
  write("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  write("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(readCpuQuota(root), 1U);
}

TEST_F(CpuQuota, ReadsAChildOfAContainersRoot) {
  mount("/docker/1", "/sys/fs/cgroup/cpu", "cgroup cgroup rw,cpu,cpuacct");
  write("/proc/self/cgroup", "4:cpu,cpuacct:/docker/1/job\n");
  write("/sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "200000\n");
  write("/sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(readCpuQuota(root), 2U);
}

TEST_F(CpuQuota, FindsAHierarchyWhereverItIsMounted) {
  mount("/", "/sys/fs/cgroup/cpuset", "cgroup cgroup rw,cpuset");
  mount("/", "/sys/fs/cgroup/uni\\040fied", "cgroup2 cgroup2 rw");
  write("/proc/self/cgroup", "5:cpuset:/\n0::/a:b\n");
  write("/sys/fs/cgroup/uni fied/a:b/cpu.max", "400000 100000\n");
  EXPECT_EQ(readCpuQuota(root), 4U);
}
