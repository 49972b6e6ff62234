//===- Machine.cpp - The paper's abstract machine -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "assembly/Machine.h"

#include "host/Failure.h"
#include "host/ThreadState.h"
#include "tpal/tpal.h"

#include <cstdio>
#include <utility>

using namespace tpal;

/// A record is its serial number times this, plus its label.
static constexpr uint64_t kRecordStep = TPAL_ASM_MAX_LABEL + 1;

/// Beneath this many unjoined forks a task takes no beats. A handler that
/// splits unevenly would otherwise add a register file at each, without end.
static constexpr uint64_t kMaxPromotedDepth = 1 << 15;

/// The scheduler runs a child in a new native frame. With fewer bytes of stack
/// than this, a task keeps its children and runs them in its own.
static constexpr uint64_t kStackReserve = 256 << 10;

/// A closure is the address of a task, and tasks may nest to any depth.
static constexpr tpal_descriptor kDemands = {
    TPAL_ABI_VERSION,       /*closure_bytes=*/sizeof(void *),
    /*deque_capacity=*/256, TPAL_DEQUE_OLDEST,
    /*task_pool=*/0,        /*stack_kb=*/0,
    /*full_stacks=*/1};

static int64_t getLabel(uint64_t record) { return record % kRecordStep; }

/// A failure runs no destructors, so the message is built in a frame that ends.
template <typename Describe>
[[noreturn]] static void fail(const char *place, Describe describe) {
  failCurrentCall(std::string(place) + "error: " + describe());
  unwind();
}

Machine::Machine(const tpal_asm_program &program)
    : program(program), registerNames(splitNames(program.register_names)),
      labelNames(splitNames(program.label_names)),
      site{[](tpal_worker *worker, tpal_mark *newest, void *closure) {
             Task &task = **static_cast<Task **>(closure);
             if (worker && !task.parent)
               ThreadState::from(worker).invitePromotions();
             task.machine.runTask(task, worker, newest);
           },
           "assembly",
           program.file,
           static_cast<uint32_t>(program.line),
           static_cast<uint32_t>(program.column),
           /*is_loop=*/0},
      registers(program.inputs, program.inputs + registerNames.size()) {}

std::string Machine::getTargetName(uint64_t record) const {
  return std::string(labelNames[getLabel(record) - 1]);
}

//===----------------------------------------------------------------------===//
// Starting and halting
//===----------------------------------------------------------------------===//

bool Machine::run(const std::vector<std::string_view> &assignments) {
  auto body = [&] { start(assignments); };
  tpal_try([](tpal_worker *, tpal_mark *,
              void *closure) { (*static_cast<decltype(body) *>(closure))(); },
           &body);
  // A halt stops other tasks as a failure does.
  if (hasHalted)
    tpal_take_error();
  return hasHalted;
}

void Machine::start(const std::vector<std::string_view> &assignments) {
  for (std::string_view text : assignments) {
    auto apply = [&] {
      return assignRegister(text, registerNames, registers.data());
    };
    if (apply())
      fail("", [&] { return apply().value_or(""); });
  }
  Task *first = &createTask(/*parent=*/nullptr, /*record=*/0, /*label=*/1);
  if (program.is_serial)
    runTask(*first, /*worker=*/nullptr, /*newest=*/nullptr);
  else
    tpal_run(&kDemands, &site, static_cast<void *>(&first));
  tpal_free(first);
}

void Machine::halt(Task &task) {
  if (!hasHalted.exchange(true))
    std::copy_n(task.getRegisters(), registers.size(), registers.begin());
  if (task.parent || task.children)
    tpal_fail("halt");
}

void Machine::print() const {
  for (size_t number = 0; number < registers.size(); ++number) {
    auto [value, kind] = registers[number];
    if (kind == TPAL_ASM_UNSET)
      continue;
    std::string line(registerNames[number]);
    line += " = ";
    if (kind == TPAL_ASM_INTEGER)
      line += std::to_string(value);
    else if (kind == TPAL_ASM_LABEL)
      line += labelNames[value - 1];
    else
      line += "<join record for " + getTargetName(value) + ">";
    std::puts(line.c_str());
  }
}

void Machine::reject(int64_t number, int64_t kind, int64_t wanted,
                     const char *place) const {
  auto describe = [](int64_t some) {
    if (some == TPAL_ASM_INTEGER)
      return "an integer";
    return some == TPAL_ASM_LABEL ? "a label" : "a join record";
  };
  fail(place, [&] {
    std::string name(registerNames[number]);
    std::string subject = "the register '" + name + "' ";
    if (kind == TPAL_ASM_UNSET && (wanted & TPAL_ASM_INTEGER))
      return subject + "is not set; if it is an input, give --set=" + name +
             "=INTEGER";
    if (kind == TPAL_ASM_UNSET)
      return subject + "is not set, but must hold " + describe(wanted);
    if (kind == TPAL_ASM_SPENT_RECORD && wanted == TPAL_ASM_RECORD)
      return subject + "holds a join record whose join has already finished";
    return subject + "holds " + describe(kind) + ", but must hold " +
           describe(wanted);
  });
}

//===----------------------------------------------------------------------===//
// Beats and forks
//===----------------------------------------------------------------------===//

bool Machine::beat(Task &task) {
  // A handler that finds nothing to do goes back to its point. However often
  // beats come, the task must then get past that.
  if (std::exchange(task.isRested, false) ||
      !ThreadState::getCurrent()->offerBeat() ||
      task.depth >= kMaxPromotedDepth)
    return false;
  task.isRested = task.isPromoting = true;
  return true;
}

uint64_t Machine::allocateRecord(int64_t label) {
  return numRecords.fetch_add(1, std::memory_order_relaxed) * kRecordStep +
         label;
}

Machine::Task &Machine::createTask(Task *parent, uint64_t record,
                                   int64_t label) {
  size_t bytes = sizeof(Task) + registers.size() * sizeof(tpal_asm_register);
  auto *task = new (tpal_alloc(bytes))
      Task{*this,
           parent,
           record,
           label,
           numRecords.load(std::memory_order_relaxed) * kRecordStep,
           parent ? ++parent->depth : 0};
  std::copy_n(parent ? parent->getRegisters() : registers.data(),
              registers.size(), task->getRegisters());
  return *task;
}

/// Returns the link at which `task`'s children on `record` are, or would be.
static Machine::Task *&findChildren(Machine::Task &task, uint64_t record) {
  Machine::Task **link = &task.children;
  while (*link && (*link)->record > record)
    link = &(*link)->onOlderRecord;
  return *link;
}

static void addChild(Machine::Task &parent, Machine::Task &child) {
  Machine::Task *&link = findChildren(parent, child.record);
  child.older = link && link->record == child.record ? link : nullptr;
  child.onOlderRecord = child.older ? link->onOlderRecord : link;
  link = &child;
}

/// Removes and returns the newest child on `record`; null if there is none.
static Machine::Task *takeChild(Machine::Task &parent, uint64_t record) {
  Machine::Task *&link = findChildren(parent, record);
  Machine::Task *child = link;
  if (!child || child->record != record)
    return nullptr;
  if (child->older)
    child->older->onOlderRecord = child->onOlderRecord;
  link = child->older ? child->older : child->onOlderRecord;
  return child;
}

void Machine::fork(Task &parent, uint64_t record, int64_t label,
                   const char *place) {
  if (program.targets[getLabel(record)] == 0)
    fail(place, [&] {
      return "the record's block '" + getTargetName(record) +
             "' needs a jtppt annotation, to say how tasks join there";
    });
  Task &child = createTask(&parent, record, label);
  child.isRested = true;
  addChild(parent, child);
  if (program.is_serial || tpal_stack_room() < kStackReserve)
    return;

  ThreadState &thread = *ThreadState::getCurrent();
  void *closure = thread.allocateClosure(sizeof(void *));
  *static_cast<Task **>(closure) = &child;
  bool areAllPromoted = !hasPlainForks.load(std::memory_order_relaxed);
  if (std::exchange(parent.isPromoting, false))
    return thread.promote(child.job, site, closure, areAllPromoted);
  if (areAllPromoted)
    hasPlainForks.store(true, std::memory_order_relaxed);
  thread.fork(child.job, site, closure);
}

//===----------------------------------------------------------------------===//
// Joins
//===----------------------------------------------------------------------===//

void Machine::runTask(Task &first, tpal_worker *worker, tpal_mark *newest) {
  Task *task = &first;
  for (int64_t label = first.start;;) {
    const char *place = nullptr;
    uint64_t record =
        program.code(worker, task, task->getRegisters(), label, &place);
    if (record == 0)
      return halt(*task);

    Task *child = takeChild(*task, record);
    if (child && child->job) {
      tpal_join(worker, newest, &child->job);
      label = merge(*task, *child);
    } else if (child) {
      task = child;
      label = child->start;
    } else if (record != task->record) {
      label = finish(*task, record, place);
    } else if (task->children) {
      fail(place, [&] {
        return "this task ends before it has joined its child on the record "
               "for '" +
               getTargetName(task->children->record) + "'";
      });
    } else if (task != &first) {
      child = std::exchange(task, task->parent);
      label = merge(*task, *child);
    } else {
      return;
    }
  }
}

int64_t Machine::merge(Task &parent, Task &child) {
  const int64_t *target =
      program.targets + program.targets[getLabel(child.record)];
  const int64_t *pair = target + 2;
  for (int64_t count = target[1]; count > 0; --count, pair += 2)
    parent.getRegisters()[pair[1]] = child.getRegisters()[pair[0]];
  --parent.depth;
  tpal_free(&child);
  return target[0];
}

int64_t Machine::finish(Task &task, uint64_t record, const char *place) {
  if (record < task.firstOwnRecord)
    fail(place, [&] {
      return "this task cannot join the record for '" + getTargetName(record) +
             "': it neither made that record nor was forked on it";
    });
  std::for_each_n(task.getRegisters(), registers.size(), [&](auto &each) {
    if (each.kind == TPAL_ASM_RECORD &&
        static_cast<uint64_t>(each.value) == record)
      each.kind = TPAL_ASM_SPENT_RECORD;
  });
  return getLabel(record);
}
