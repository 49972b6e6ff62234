//===- Simulator.h - Running a program on virtual cores ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TOOLS_RUN_SIMULATOR_H
#define TPAL_TOOLS_RUN_SIMULATOR_H

#include "TPAL/Driver/Program.h"
#include "tpal/simulator.h"

namespace mlir::tpal {

/// Returns the library that metered code is linked with.
std::string getSimulatorPath();

/// Hands the TPAL_* variables to the simulator, and checks `simulation`. The
/// runtime must not have read them yet. Reports any error.
LogicalResult prepareSimulator(const tpal_simulation &simulation);

/// Runs a metered program as `tpal_start` would, and then reports on standard
/// error. Returns the exit status.
int simulate(const tpal_simulation &simulation, void *address,
             EntryPoint entry);

} // namespace mlir::tpal

#endif // TPAL_TOOLS_RUN_SIMULATOR_H
