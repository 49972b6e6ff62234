//===- Plugin.cpp - TPAL for a stock mlir-opt -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/InitAll.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"

#include <mutex>

using namespace mlir;
namespace cl = llvm::cl;

/// mlir-opt makes a flag of each pass before it loads any plugin. This one
/// stands for `--pass-pipeline`, through which the passes can always be named.
static void addPipelineFlag() {
  cl::Option *pipeline = cl::getRegisteredOptions().lookup("pass-pipeline");
  if (!pipeline)
    return;
  static cl::opt<std::string> flag(
      "tpal-pipeline", cl::ValueOptional,
      cl::desc("Lower parallel programs to heartbeat-scheduled LLVM"),
      cl::callback([pipeline](const std::string &options) {
        pipeline->addOccurrence(
            /*pos=*/0, pipeline->ArgStr,
            "builtin.module(tpal-pipeline{" + options + "})");
      }));
}

/// The library may be loaded as both kinds of plugin.
static void registerPassesOnce() {
  static std::once_flag once;
  std::call_once(once, [] {
    tpal::registerTPALPasses();
    addPipelineFlag();
  });
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "TPAL", TPAL_VERSION,
          [](DialectRegistry *registry) {
            tpal::registerTPALDialect(*registry);
            registerPassesOnce();
          }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "TPAL", TPAL_VERSION, registerPassesOnce};
}
