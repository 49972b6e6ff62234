//===- assembly.h - What compiled assembly calls ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The contract between the compiler and the runtime for programs in the TPAL
// paper's assembly language. The compiler translates the blocks. The runtime
// keeps the tasks and their register files, and resolves joins.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_ASSEMBLY_H
#define TPAL_ASSEMBLY_H

#include "tpal/abi.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming)

/// What a register holds. Each is one bit, so that a mask is a set of them.
enum tpal_asm_kind {
  TPAL_ASM_UNSET = 1,
  TPAL_ASM_INTEGER = 2,
  /// The value numbers a block, from 1.
  TPAL_ASM_LABEL = 4,
  /// The value is never 0.
  TPAL_ASM_RECORD = 8,
  /// A join record whose join has finished.
  TPAL_ASM_SPENT_RECORD = 16,

  TPAL_ASM_ANY_KIND = 31,
  TPAL_ASM_ANY_VALUE = TPAL_ASM_ANY_KIND & ~TPAL_ASM_UNSET,
};

#define TPAL_ASM_MAX_LABEL 0xFFFFU

typedef struct tpal_asm_register {
  int64_t value;
  int64_t kind;
} tpal_asm_register;

typedef struct tpal_asm_task tpal_asm_task;

typedef struct tpal_asm_program {
  int64_t abi_version;
  /// Runs a task from the block `label`. At a `join` it sets `place` and
  /// returns the record. At `halt` it returns 0. Here and below, a place is
  /// "file:line:column: ".
  int64_t (*code)(tpal_worker *worker, tpal_asm_task *task,
                  tpal_asm_register *registers, int64_t label,
                  const char **place);
  /// In both, a space ends each name.
  const char *register_names, *label_names;
  /// The registers at the start.
  const tpal_asm_register *inputs;
  /// For a label with a `jtppt`, `targets[label]` is the index in this same
  /// array of: the combining block, the size of the register map, and its pairs
  /// of registers. For other labels it is 0.
  const int64_t *targets;
  /// For traces and profiles.
  const char *file;
  int64_t line, column;
  /// If 1, all tasks run on the calling thread, and `code` gets no worker.
  int64_t is_serial;
} tpal_asm_program;

/// Gives an executable's command line to the programs that it runs.
void tpal_asm_set_arguments(int argc, char **argv);

/// Runs from the first block, and prints the registers at `halt`. If it fails,
/// the error is left for `tpal_take_error`.
void tpal_asm_run(const tpal_asm_program *program);

/// Returns whether to go to the block's handler. It may be called spuriously.
bool tpal_asm_beat(tpal_asm_task *task);

/// Called while a beat is pending, ahead of a loop whose points may be nops.
void tpal_asm_roll_forward(tpal_asm_task *task);

int64_t tpal_asm_jralloc(tpal_asm_task *task, int64_t label);

/// The task's register file must be up to date.
void tpal_asm_fork(tpal_asm_task *task, int64_t record, int64_t label,
                   const char *place);

/// Fails, because the register `number` has a `kind` that is not `wanted`.
__attribute__((noreturn)) void tpal_asm_reject(tpal_asm_task *task,
                                               int64_t number, int64_t kind,
                                               int64_t wanted,
                                               const char *place);

// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif // TPAL_ASSEMBLY_H
