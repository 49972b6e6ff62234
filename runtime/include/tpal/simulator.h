//===- simulator.h - Running kernels on virtual cores -------------*- C -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The simulator is a library with the runtime's whole interface, and these
// functions. It runs code that the compiler has *metered*, and that is linked
// with it in place of the runtime. Its functions named tpal_simulated_NAME
// stand in for the clocks and sleeps called NAME.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_SIMULATOR_H
#define TPAL_SIMULATOR_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming)

#define TPAL_SIMULATOR_LIBRARY "libtpal_simulator.so"

/// Returns the function `name` from the handle that `dlopen` gave for that.
#define TPAL_FIND(library, name) ((__typeof__(&(name)))dlsym(library, #name))

#define TPAL_MAX_SIMULATED_CORES 256

typedef struct tpal_simulation {
  uint32_t cores;
  /// Changes to the model, such as "miss=200,wake=60000".
  const char *costs;
  /// The file for a trace, unless it is empty.
  const char *trace;
} tpal_simulation;

/// Returns null, or why the cores or the costs cannot be simulated.
const char *tpal_check_simulation(const tpal_simulation *simulation);

/// Makes the calling thread the first of the virtual cores, until it calls the
/// second function. Returns null, or why not. A process has one simulation at a
/// time.
const char *tpal_begin_simulation(const tpal_simulation *simulation);
void tpal_end_simulation(void);

/// Describes this thread's last simulation, in words or in JSON. The text lasts
/// until its next one ends.
const char *tpal_describe_simulation(bool as_json);

/// Takes the place of `tpal_notify` in a signal handler.
void tpal_notify_simulation(void (*callback)(void));

// Metered code uses the rest.

/// Each block takes its cost from this, in picoseconds at the default speed. A
/// point that finds it negative calls the function, which may switch cores.
extern int64_t tpal_simulated_fuel;
void tpal_simulated_refuel(void);

/// Whether a signal has moved this core into the twin. The nop that sees it
/// clears it.
extern uint8_t tpal_simulated_in_twin;

/// The constructor of a module with nops calls this.
void tpal_simulated_register_nops(void);

/// Comes before an atomic update of the program's.
void tpal_simulated_update(const void *address);

/// Is passed 1 before work that one core would not do, and -1 after it.
void tpal_simulated_extra_work(int32_t change);

// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif // TPAL_SIMULATOR_H
