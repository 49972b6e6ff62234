//===- MachineTest.cpp - Reading cgroup quotas ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "platform/linux/Machine.h"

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

  std::string root;
};
} // namespace

TEST_F(CpuQuota, IsAbsentWithoutALimit) {
  EXPECT_EQ(readCpuQuota(root), std::nullopt);
  write("/proc/self/cgroup", "0::/\n");
  write("/sys/fs/cgroup/cpu.max", "max 100000\n");
  EXPECT_EQ(readCpuQuota(root), std::nullopt);
}

TEST_F(CpuQuota, TakesTheTightestAncestorAndRoundsUp) {
  write("/proc/self/cgroup", "0::/pod/job\n");
  write("/sys/fs/cgroup/pod/job/cpu.max", "800000 100000\n");
  write("/sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  EXPECT_EQ(readCpuQuota(root), 3U);
}

TEST_F(CpuQuota, LimitsThePool) {
  write("/proc/self/cgroup", "4:cpu,cpuacct:/job\n");
  write("/sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "-1\n");
  write("/sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(readCpuQuota(root), std::nullopt);
  write("/sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "100000\n");
  EXPECT_EQ(countUsableCpus(root), 1U);
}

TEST_F(CpuQuota, ReadsVersionOneInAContainer) {
  write("/proc/self/cgroup", "5:cpuset:/docker/1\n4:cpu,cpuacct:/docker/1\n");
  write("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  write("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(readCpuQuota(root), 1U);
}
