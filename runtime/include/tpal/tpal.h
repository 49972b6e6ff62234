//===- tpal.h - The runtime's interface for hosts -----------------*- C -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Kernels need no set-up, so all of this is optional. Any thread may call
// these functions at any time, except `tpal_shutdown`.
//
// A function that can be refused returns null on success. Otherwise it changes
// nothing and returns the reason, which lasts until this thread's next refusal.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TPAL_H
#define TPAL_TPAL_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/// Returns whether every TPAL_* variable has a value that can be used. Those
/// that do not are reported on stderr, once, and keep their defaults.
int tpal_settings_are_valid(void);

// Each setting starts as its variable says. A change reaches a kernel that is
// running at its next outermost parallel region.

/// TPAL_NUM_THREADS: the size of the pool, counting one caller.
int tpal_get_num_workers(void);
const char *tpal_set_num_workers(int count);

/// TPAL_HEARTBEAT: "demand", "ping", "timer", "papi", "off" or a test beat. The
/// text that is returned lasts until this thread asks again.
const char *tpal_get_heartbeat(void);
const char *tpal_set_heartbeat(const char *source);

/// TPAL_HEARTBEAT_US: the period of the heartbeat.
double tpal_get_period_us(void);
const char *tpal_set_period_us(double microseconds);

/// TPAL_SIGNAL: the real-time signal that carries beats. Once it has been used,
/// it can be changed only after `tpal_shutdown`.
int tpal_get_signal(void);
const char *tpal_set_signal(int number);

/// Returns the name of a counter, as TPAL_STATS prints it; null past the last.
const char *tpal_get_counter_name(int index);

/// Returns a counter's total since the process began or `tpal_reset_counters`;
/// 0 if there is none of that name.
uint64_t tpal_get_counter(const char *name);
void tpal_reset_counters(void);

/// Returns the message of the last kernel call on this thread that failed, and
/// forgets it; null if there is none. The text lasts until the next is taken.
///
/// An error that is never taken is printed when the process exits, and makes
/// its exit status 1.
const char *tpal_take_error(void);

/// Fails the kernel call that this thread is in, with a `message` that must
/// outlive the call. Returns whether there is one that can fail. It is meant
/// for signal handlers, and safe in them. Polling code stops at its next point.
int tpal_interrupt(const char *message);

/// Has this thread call `callback` once, from the kernel call that it is in or
/// starts next: at a point, or while it waits for a task. The callback may do
/// all that an external function may. This too is safe in signal handlers.
void tpal_notify(void (*callback)(void));

/// Ends the runtime's threads, waits for them, and gives back its timers and
/// its signal. The next kernel starts them again. No kernel may run meanwhile;
/// it is refused if it finds one. It also writes any trace or profile so far.
const char *tpal_shutdown(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif // TPAL_TPAL_H
