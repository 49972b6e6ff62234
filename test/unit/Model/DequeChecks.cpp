//===- DequeChecks.cpp - Each item leaves the deque once, intact ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checker.h"
#include "scheduler/Deque.h"

#include <array>

using namespace tpal;
using namespace tpal::model;

namespace {
/// The owner pushes more items than fit, so the slots are reused, and pops some
/// on the way. Each other thread tries to steal twice.
class PushPopSteal final : public Scenario {
public:
  /// A module that is loaded later can change the policy of a deque in use.
  enum Policy { Oldest, Newest, Changing };

  PushPopSteal(Policy policy) : policy(policy) {
    deque.configure(kCapacity, policy != Oldest);
  }

  void run(unsigned thread) override { thread == 0 ? own() : steal(); }

  void finish() override {
    expect(deque.looksEmpty(), "the deque ends empty");
    for (Item &item : items)
      expect(item.takes.get() == 1, "each item is taken once");
  }

private:
  static constexpr int kCapacity = 2;

  struct Item {
    Plain<bool> isReady;
    Plain<int> takes;
  };

  static bool take(Item *item) {
    if (item)
      item->takes.set(item->takes.get() + 1);
    return item != nullptr;
  }

  void own() {
    for (Item &item : items) {
      item.isReady.set(true);
      if (!deque.push(&item)) {
        take(deque.pop());
        take(&item);
      }
      if (policy == Changing && &item == &items[1])
        deque.configure(kCapacity, /*newestFirst=*/false);
    }
    while (take(deque.pop()))
      continue;
  }

  void steal() {
    auto inspect = [](Item *item) {
      expect(item && item->isReady.get(), "a thief sees only pushed items");
      return true;
    };
    take(deque.steal(inspect));
    take(deque.steal(inspect));
  }

  const Policy policy;
  Deque<Item, kCapacity> deque;
  std::array<Item, kCapacity + 1> items;
};
} // namespace

std::vector<Check> model::getDequeChecks() {
  using Kind = PushPopSteal;
  return {{"oldest, one thief", 2, 3, create<Kind, Kind::Oldest>},
          {"newest, one thief", 2, 3, create<Kind, Kind::Newest>},
          {"changing, one thief", 2, 3, create<Kind, Kind::Changing>},
          {"oldest, two thieves", 3, 1, create<Kind, Kind::Oldest>},
          {"newest, two thieves", 3, 1, create<Kind, Kind::Newest>}};
}
