//===- EntryPoints.cpp - The C functions of assembly ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "assembly/Machine.h"
#include "host/ThreadState.h"

using namespace tpal;

/// An executable's arguments, after its name. A null pointer ends them.
static char **arguments = nullptr;

void tpal_asm_set_arguments(int argc, char **argv) {
  arguments = argc > 0 ? argv + 1 : nullptr;
}

/// Accepts `--set=a=3`, `--set a=3` and `a=3`.
static std::vector<std::string_view> getAssignments() {
  constexpr std::string_view kOption = "--set=";
  std::vector<std::string_view> assignments;
  for (char **next = arguments; next && *next; ++next) {
    std::string_view text = *next;
    if (text == "--set" && next[1])
      text = *++next;
    else if (text.substr(0, kOption.size()) == kOption)
      text.remove_prefix(kOption.size());
    assignments.push_back(text);
  }
  return assignments;
}

void tpal_asm_run(const tpal_asm_program *program) {
  tpal_descriptor version = {};
  version.abi_version = program->abi_version;
  checkVersion(version);
  Machine machine(*program);
  if (machine.run(getAssignments()))
    machine.print();
}

/// While a beat is pending, or every point counts, points must not be nops.
static void rollForwardIfAsked(void *frame) {
  ThreadState &thread = *ThreadState::getCurrent();
  if (thread.getPacemaker().getFlag().get() == TPAL_FLAG_ANY_POINT)
    thread.returnIntoTwin(frame);
}

bool tpal_asm_beat(tpal_asm_task *task) {
  bool isTaken = task->machine.beat(*task);
  rollForwardIfAsked(__builtin_frame_address(0));
  return isTaken;
}

void tpal_asm_roll_forward(tpal_asm_task *) {
  rollForwardIfAsked(__builtin_frame_address(0));
}

int64_t tpal_asm_jralloc(tpal_asm_task *task, int64_t label) {
  return task->machine.allocateRecord(label);
}

void tpal_asm_fork(tpal_asm_task *task, int64_t record, int64_t label,
                   const char *place) {
  task->machine.fork(*task, record, label, place);
}

void tpal_asm_reject(tpal_asm_task *task, int64_t number, int64_t kind,
                     int64_t wanted, const char *place) {
  task->machine.reject(number, kind, wanted, place);
}
