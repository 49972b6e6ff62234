//===- Machine.h - The paper's abstract machine -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A task has a register file, and the children that it has forked but not yet
// joined. A join record has no storage: it is a serial number and a label. So
// a record cannot leak or dangle, wherever a program copies it.
//
// The paper lets whichever of two tasks ends last go on to the combining block.
// Here that is always the parent, which meanwhile runs the child or helps its
// thief. The merged registers are the same. Tasks meet in the order of the tree
// of forks, which serves both join policies.
//
// Only the parent's thread makes and frees a task, on the heap of the call. A
// failure, or a `halt` that must stop other tasks, frees what is left.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_ASSEMBLY_MACHINE_H
#define TPAL_RUNTIME_ASSEMBLY_MACHINE_H

#include "assembly/Assignment.h"
#include "platform/Units.h"

#include <atomic>

namespace tpal {
class Machine;
} // namespace tpal

/// Its registers follow it in memory.
// NOLINTNEXTLINE(readability-identifier-naming)
struct tpal_asm_task {
  tpal_asm_register *getRegisters() {
    return reinterpret_cast<tpal_asm_register *>(this + 1);
  }

  tpal::Machine &machine;
  /// Null for the first task, which has no record either.
  tpal_asm_task *parent;
  /// What it was forked on, and where it starts.
  uint64_t record;
  int64_t start;
  /// Records below this were made before it was, and so belong to others.
  uint64_t firstOwnRecord;
  /// The forks that it or its ancestors made before it, and has not joined.
  uint64_t depth;

  /// The newest child on each record, the newest record first.
  tpal_asm_task *children = nullptr;
  /// The next in that list, and the next older child on the same record.
  tpal_asm_task *onOlderRecord = nullptr, *older = nullptr;
  /// Null unless the scheduler has it. Otherwise it runs when it is joined.
  tpal_join_record job = nullptr;

  /// Whether it has passed no point since it was forked or took a beat.
  bool isRested = false;
  /// Whether it has taken a beat since its last fork.
  bool isPromoting = false;
};

namespace tpal {

/// One run of a program.
class Machine {
public:
  using Task = tpal_asm_task;

  explicit Machine(const tpal_asm_program &program);

  /// Returns whether the program halted. Otherwise it has left an error.
  bool run(const std::vector<std::string_view> &assignments);

  /// Prints the registers that the program halted with.
  void print() const;

  // The instructions; see tpal/assembly.h.

  bool beat(Task &task);
  uint64_t allocateRecord(int64_t label);
  void fork(Task &parent, uint64_t record, int64_t label, const char *place);
  [[noreturn]] void reject(int64_t number, int64_t kind, int64_t wanted,
                           const char *place) const;

private:
  void start(const std::vector<std::string_view> &assignments);
  Task &createTask(Task *parent, uint64_t record, int64_t label);

  /// Runs `first` until it ends.
  void runTask(Task &first, tpal_worker *worker, tpal_mark *newest);
  /// Frees `child`, and returns the combining block.
  int64_t merge(Task &parent, Task &child);
  /// Returns the record's target.
  int64_t finish(Task &task, uint64_t record, const char *place);
  void halt(Task &task);

  std::string getTargetName(uint64_t record) const;

  const tpal_asm_program &program;
  const Names registerNames, labelNames;
  const tpal_site site;
  /// The inputs, and in the end the results.
  std::vector<tpal_asm_register> registers;
  std::atomic<bool> hasHalted{false};
  /// Whether there has been a fork that no beat led to.
  std::atomic<bool> hasPlainForks{false};
  /// Workers write this, so it is kept apart from what they read.
  alignas(kCacheLine) std::atomic<uint64_t> numRecords{0};
};

} // namespace tpal

#endif // TPAL_RUNTIME_ASSEMBLY_MACHINE_H
