//===- DropTransformScripts.cpp - Erase applied scripts -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The transform interpreter leaves its script beside the code that it tiled:
//
//   func.func @kernel(...) { scf.forall ... }
//   module attributes {transform.with_named_sequence} { ... }
//
// Nothing lowers a script, so only the function is kept.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Validation/Passes.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_DROPTRANSFORMSCRIPTSPASS
#include "TPAL/Transforms/Validation/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;

static void dropScripts(ModuleOp module) {
  module->removeAttr("transform.with_named_sequence");
  for (Operation &op : llvm::make_early_inc_range(*module.getBody())) {
    auto nested = dyn_cast<ModuleOp>(op);
    if (nested)
      dropScripts(nested);
    else if (op.getName().getDialectNamespace() == "transform")
      emitRemark(op.getLoc(), "this script is dropped, not applied");
    if (nested ? nested.getBody()->empty()
               : op.getName().getDialectNamespace() == "transform") {
      op.dropAllUses();
      op.erase();
    }
  }
}

namespace {
struct DropTransformScriptsPass
    : tpal::impl::DropTransformScriptsPassBase<DropTransformScriptsPass> {
  void runOnOperation() override { dropScripts(getOperation()); }
};
} // namespace
