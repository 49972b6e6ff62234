//===- abi.h - What generated code calls ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The contract between the compiler and the runtime. Programs that call kernels
// need only tpal.h.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_ABI_H
#define TPAL_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming)

/// Changes whenever code built against the old header would no longer work. So
/// that such code can be refused, this stays the first field of a descriptor,
/// and what may run before `tpal_run` never changes: `tpal_try`, `tpal_fail`
/// and the registration of code.
#define TPAL_ABI_VERSION 1

/// A thread that runs tasks. Its first byte is a `tpal_flag`.
typedef struct tpal_worker tpal_worker;

/// Two offsets in a worker, which keep signals from interrupting system calls.
/// Generated code sets the first, a byte, to 1 before a call to unknown code
/// and to 0 after it. Each time it then reads the second, a 64-bit word, and
/// calls `tpal_sync_signals` unless that is zero.
#define TPAL_WORKER_IN_FOREIGN_CODE 128
#define TPAL_WORKER_SIGNAL_GATE 136

/// Where the worker should next call `tpal_beat`. A promotion point tests the
/// TPAL_FLAG_ANY_POINT bit; the entry of a loop or a mark tests both bits.
enum tpal_flag {
  TPAL_FLAG_CLEAR = 0,
  TPAL_FLAG_LOOP_ENTRY = 1,
  TPAL_FLAG_ANY_POINT = 2,
};

/// The newest unjoined task of a join, or null. It lives in the native frame.
typedef struct tpal_task *tpal_join_record;

/// What a handler did with the latent work of its mark.
enum tpal_promotion {
  /// There is none, and never will be.
  TPAL_PROMOTED_NOTHING = 0,
  TPAL_PROMOTED_SOME = 1,
  TPAL_PROMOTED_LAST = 2,
};

/// The runtime sets this bit of `older` when it first meets a mark.
#define TPAL_MARK_VISITED 1

/// Latent work, in a native frame; what its handler needs follows it. Marks
/// chain from the newest to the oldest, and the newest is an argument of every
/// function that needs it, so none is ever popped. Generated code writes only
/// the first two fields.
typedef struct tpal_mark {
  /// The enclosing mark.
  uintptr_t older;
  enum tpal_promotion (*handler)(tpal_worker *worker, struct tpal_mark *mark);
  /// For the handler to fork into. Valid once the mark is visited.
  tpal_join_record record;
  struct tpal_mark *newer;
  uint64_t depth;
} tpal_mark;

/// Reads its arguments from `closure` and writes its results there.
typedef void (*tpal_task_fn)(tpal_worker *worker, tpal_mark *newest,
                             void *closure);

/// A region's or a task's code, and the construct that it was made from. Only
/// traces and profiles read more than the first field.
typedef struct tpal_site {
  tpal_task_fn body;
  /// Neither is null, but the file's name is empty if it is unknown.
  const char *function, *file;
  uint32_t line, column;
  /// 1 if the code starts by entering a loop, of which a task is a part.
  uint32_t is_loop;
} tpal_site;

/// Which of a worker's tasks a thief takes first.
enum tpal_deque_policy { TPAL_DEQUE_NEWEST = 0, TPAL_DEQUE_OLDEST = 1 };

#define TPAL_MAX_CLOSURE_BYTES 65536U
#define TPAL_MAX_DEQUE_CAPACITY 4096U
#define TPAL_MAX_TASK_POOL 65536U
#define TPAL_MIN_STACK_KB 64U
#define TPAL_MAX_STACK_KB 16777216U
#define TPAL_MAX_FULL_STACKS 16U

/// What a module asks of the runtime; see docs/analyses.md. In each setting a
/// greater value serves too, so the modules of a process share the maximum.
typedef struct tpal_descriptor {
  uint32_t abi_version;
  /// The room for a closure in a preallocated task.
  uint32_t closure_bytes;
  uint32_t deque_capacity;
  uint32_t deque_policy;
  /// The tasks that each worker preallocates.
  uint32_t task_pool;
  /// A pool thread's stack is `stack_kb`, plus `full_stacks` times a caller's.
  uint32_t stack_kb;
  uint32_t full_stacks;
} tpal_descriptor;

/// Runs `site` on the calling thread as the root of a new chain of marks.
void tpal_run(const tpal_descriptor *descriptor, const tpal_site *site,
              void *closure);

/// Takes a heartbeat, if one is due. It may be called spuriously. Of the
/// program's memory it writes only marks and join records.
void tpal_beat(tpal_worker *worker, tpal_mark *newest);

/// For the handler of a loop that has [next, end) left. It returns where in
/// that range to pretend that the loop is, so that half of the rest is the part
/// that the runtime wants.
uint64_t tpal_choose_split(tpal_worker *worker, uint64_t next, uint64_t end);

/// Returns the size of the pool, less one; 0 before this thread's first region.
uint64_t tpal_count_thieves(void);

void tpal_sync_signals(tpal_worker *worker);

/// Returns a closure of `size` bytes, aligned to 8, for the next `tpal_fork`.
void *tpal_closure_alloc(tpal_worker *worker, uint64_t size);

void tpal_fork(tpal_worker *worker, tpal_join_record *record,
               const tpal_site *site, void *closure);

/// Finishes the newest task of a non-empty record and removes it. Returns its
/// closure, which stays readable until this worker's next fork.
void *tpal_join(tpal_worker *worker, tpal_mark *newest,
                tpal_join_record *record);

/// Runs `body`, with a null worker and mark, as one call from the host. If it
/// fails, the error is left for `tpal_take_error`.
void tpal_try(tpal_task_fn body, void *closure);

/// Fails the innermost `tpal_try` that this task belongs to.
__attribute__((noreturn)) void tpal_fail(const char *message);

/// The same, with the message `place` and then `format`, in which each "{}"
/// stands for the next argument, an `int64_t`.
__attribute__((noreturn)) void tpal_fail_with(const char *place,
                                              const char *format, ...);

/// Code outside any region has no worker, and so no flag. To be interruptible
/// it polls this count of pending notices and of calls that have failed but not
/// yet returned. Unless that is zero it calls the function, which returns if
/// its own has not.
extern uint32_t tpal_failing_calls;
void tpal_check_failure(void);

/// Returns how many more bytes this thread's frames may take.
uint64_t tpal_stack_room(void);
/// For a thread whose stack limit has changed since its last kernel.
void tpal_forget_stack(void);

#define TPAL_MAX_RANK 64U

/// Whether two views may share a byte, if the second starts `distance` bytes
/// after the first. The size and the stride in bytes of each dimension follow,
/// as `int64_t`s. The bytes of an element count as a dimension.
bool tpal_views_overlap(int64_t distance, uint32_t first_rank,
                        uint32_t second_rank, ...);
bool tpal_view_overlaps_itself(uint32_t rank, ...);

/// The allocated pointer that MLIR gives to a memref.global.
#define TPAL_GLOBAL_BUFFER 0xdeadbeef

/// Call malloc, and fail the call if that fails. A buffer of the first is freed
/// if the call fails before it has reached `tpal_free`.
void *tpal_alloc(uint64_t size);
void *tpal_alloc_untracked(uint64_t size);
void tpal_free(void *buffer);

/// The `tpal.pool_*` ops. `tpal_pool_keep` returns the mark to release to.
uint64_t tpal_pool_mark(void);
void tpal_pool_add(void *buffer);
bool tpal_pool_take(uint64_t mark, void *buffer);
uint64_t tpal_pool_keep(uint64_t mark, void *buffer);
void tpal_pool_release(uint64_t mark);

/// The header of a `tpal.container`.
typedef struct tpal_container {
  /// The rows of the first part that are in use.
  int64_t rows;
  /// The words of a row, and how many of the first ones are references.
  int64_t width, references;
  /// The references to this container.
  int64_t count;
  struct {
    void *data;
    int64_t size;
    /// If not, the data is the host's.
    int64_t is_owned;
  } parts[2];
  /// For generated code.
  int64_t spare[3];
} tpal_container;

/// A reference is an allocated pointer. That of a container has the first tag
/// in its high bits. The second marks one that the host has made, and keeps.
#define TPAL_TAG_SHIFT 48U
#define TPAL_CONTAINER_TAG 0xC0C0U
#define TPAL_HOST_TAG 0xF0F0U

/// The ops on containers. Code that has any also frees by `tpal_release`.
void *tpal_alloc_container(int64_t width, int64_t references);
void tpal_alloc_part(tpal_container *container, int64_t part, int64_t size,
                     int64_t element_bytes);
void tpal_hold(void *reference);
void tpal_release(void *reference);
bool tpal_is_held(void *reference);

/// The address of a log has this tag in its high bits, which no buffer's has.
#define TPAL_LOG_TAG 0xD3F3U

/// The `tpal.log_*` ops, and `tpal.defer`. `tpal_log_add` returns `size` bytes,
/// aligned to 8, on which `replay` will be called. `tpal_log_find` returns the
/// place that remembers those for `key`, which holds null at first.
void *tpal_log_open(void);
void *tpal_log_add(void *log, void (*replay)(void *), uint64_t size);
void **tpal_log_find(void *log, uint64_t key);
void tpal_log_close(void *log, void *log_or_buffer);

enum tpal_access { TPAL_ACCESS_READ, TPAL_ACCESS_WRITE, TPAL_ACCESS_ATOMIC };

/// For `--check`, whose code is serial. A parallel op is entered, a loop then
/// names its dimensions, and `tpal_race_next` starts each iteration or branch.
/// Accesses matter only while some op is being watched. A `place` is
/// "file:line: column: ". New memory has no past, and must be forgotten.
bool tpal_race_is_watching(void);
void tpal_race_enter(const char *place);
void tpal_race_dimension(int64_t lower, int64_t step, uint64_t trips);
void tpal_race_next(void);
void tpal_race_leave(void);
void tpal_race_access(uint64_t address, uint64_t bytes, enum tpal_access kind,
                      const char *place);
void tpal_race_forget(uint64_t address, uint64_t bytes);

/// For the body of a host's own `tpal_try`. Before the kernel, this names the
/// buffers that `tpal_free` must leave alone, and the size from which a buffer
/// gets huge pages.
void tpal_heap_configure(void *const *lent, size_t num_lent, size_t huge_bytes);
/// After it, these make a buffer of `tpal_alloc` the host's, if it is one; and
/// free those that are left, or else hand each of them to `take`.
bool tpal_heap_take(void *buffer);
void tpal_heap_free_all(void);
void tpal_heap_take_all(void (*take)(void *buffer, void *context),
                        void *context);

/// Machine code whose twin starts `twin_offset` bytes after it.
typedef struct tpal_code {
  /// The start of the code, relative to this struct.
  int32_t start;
  uint32_t twin_offset;
} tpal_code;

void tpal_register_code(const tpal_code *code);
void tpal_unregister_code(const tpal_code *code);

// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif // TPAL_ABI_H
