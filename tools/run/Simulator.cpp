//===- Simulator.cpp - Running a program on virtual cores -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Simulator.h"

#include "TPAL/Driver/Start.h"
#include "TPAL/Driver/Tool.h"
#include "tpal/tpal.h"

#include <unistd.h>

using namespace mlir;
using namespace mlir::tpal;

namespace {
struct Run {
  const tpal_simulation *simulation;
  void *address;
  bool hasStatus;
};
} // namespace

static void *library;
/// `tpal_start` passes no argument.
static Run run;

std::string tpal::getSimulatorPath() {
  return getLibraryDirectory() + "/" TPAL_SIMULATOR_LIBRARY;
}

LogicalResult tpal::prepareSimulator(const tpal_simulation &simulation) {
  library = dlopen(getSimulatorPath().c_str(), RTLD_NOW);
  if (!library)
    return reportError(Twine("cannot load the simulator: ") + dlerror());
  const char *profile = std::getenv("TPAL_PROFILE");
  bool isProfiled = profile && *profile;
  bool areValid = TPAL_FIND(library, tpal_settings_are_valid)();
  // For the constructors of the program, which are not simulated.
  TPAL_FIND(library, tpal_set_num_workers)(1);
  // The runtime would report on them a second time, and on a run of its own.
  SmallVector<std::string> names;
  for (char **entry = environ; *entry; ++entry)
    if (StringRef(*entry).starts_with("TPAL_"))
      names.emplace_back(StringRef(*entry).split('=').first);
  for (const std::string &name : names)
    unsetenv(name.c_str());

  if (isProfiled)
    return reportError(
        "a simulation cannot be profiled; it has its own report");
  if (!areValid)
    return failure();
  // Refuse bad options before the program is compiled.
  if (const char *refusal =
          TPAL_FIND(library, tpal_check_simulation)(&simulation))
    return reportError(refusal);
  return success();
}

static int runAndReport() {
  if (const char *refusal =
          TPAL_FIND(library, tpal_begin_simulation)(run.simulation)) {
    (void)reportError(refusal);
    return 1;
  }
  int status = 0;
  if (run.hasStatus)
    status = reinterpret_cast<int (*)()>(run.address)();
  else
    reinterpret_cast<void (*)()>(run.address)();
  std::fflush(stdout);
  TPAL_FIND(library, tpal_end_simulation)();
  if (const char *error = TPAL_FIND(library, tpal_take_error)()) {
    llvm::errs() << error << '\n';
    return 1;
  }
  llvm::errs() << TPAL_FIND(library,
                            tpal_describe_simulation)(/*as_json=*/false);
  return status;
}

int tpal::simulate(const tpal_simulation &simulation, void *address,
                   EntryPoint entry) {
  run = {&simulation, address, entry.hasStatus};
  return tpal_start(reinterpret_cast<void *>(runAndReport), /*hasStatus=*/1,
                    entry.needsLargeStack);
}
