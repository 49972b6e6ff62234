//===- TeamTest.cpp - Cutting teams into groups ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "scheduler/Team.h"
#include "Platform.h"

#include "gtest/gtest.h"

#include <vector>

using namespace tpal;

static Team makeTeam(unsigned size, Nanoseconds work) {
  Team team(size);
  team.enlist(size, work);
  return team;
}

/// Deals `work` to the team, as its members would. Returns the levels of that.
static unsigned deal(Team team, double work, std::vector<double> &shares) {
  unsigned levels = 0, numDealt = 0;
  for (; team.getSize() > 1; ++numDealt) {
    unsigned group = team.getGroupSize();
    double part = work * team.getFractionOfGroup();
    work -= part;
    levels = std::max(levels, 1 + deal(team.split(group), part, shares));
  }
  EXPECT_LE(numDealt, kMaxDealtTasks);
  shares.at(team.getFirst()) += work;
  return levels;
}

TEST(Team, SharesLongWorkEvenlyAmongAnyNumber) {
  for (unsigned size : {2, 3, 16, 17, 63, 64, 100, 192, 256, 4096}) {
    std::vector<double> shares(size);
    EXPECT_LE(deal(makeTeam(size, kSecond), size, shares),
              size <= 256 ? 2U : 3U);
    for (double share : shares)
      EXPECT_NEAR(share, 1, 0.05) << size;
  }
}

TEST(Team, GivesLessOfShortWorkToThoseThatStartLater) {
  std::vector<double> shares(8);
  deal(makeTeam(8, 16 * kMicrosecond), 8, shares);
  // The last rank is dealt to first.
  EXPECT_TRUE(std::is_sorted(shares.begin() + 1, shares.end()));
  EXPECT_GT(shares.front(), 1.1);
  EXPECT_LT(shares[1], 0.95);
}

TEST(Team, RegainsItsWorkersAndItsReserve) {
  Team team(64);
  team.enlist(4, kMillisecond);
  Team older = team.split(2), newer = team.split(1);
  EXPECT_EQ(older.getFirst(), 2U);
  EXPECT_EQ(newer.getFirst(), 1U);
  EXPECT_FALSE(team.hasReserve());
  team.rejoin(newer);
  team.rejoin(older);
  team.enlist(100, kMillisecond);
  EXPECT_EQ(team.getSize(), 64U);
}
