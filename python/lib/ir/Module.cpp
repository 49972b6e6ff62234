//===- Module.cpp - Parse, verify, print and transform --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Module.h"

#include "TPAL/Driver/Reader/Parse.h"
#include "TPAL/Driver/Reader/Source.h"
#include "TPAL/Transforms/Validation/Limits.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::tpal;
using namespace mlir::tpal::python;
using namespace mlir::tpal::python::ir;

/// Returns whether regions nest at most `limit` deep in `block`.
static bool nestsWithin(Block &block, unsigned limit) {
  for (Operation &op : block)
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        if (limit == 0 || !nestsWithin(inner, limit - 1))
          return false;
  return true;
}

static std::string getDepthError() {
  return "regions nest more than " + std::to_string(kMaxRegionDepth) + " deep";
}

static LogicalResult verifyDepth(ModuleOp module) {
  if (nestsWithin(*module.getBody(), kMaxRegionDepth))
    return success();
  return module.emitError(getDepthError());
}

/// MLIR's verifier takes it for granted that operands are in the same module.
static LogicalResult verifyScopes(ModuleOp root) {
  WalkResult result = root.walk([](Operation *op) -> WalkResult {
    for (OpOperand &operand : op->getOpOperands()) {
      Value value = operand.get();
      Region *region = op->getParentRegion();
      while (region && region != value.getParentRegion())
        region = region->getParentRegion();
      if (region)
        continue;
      InFlightDiagnostic error = op->emitOpError("operand #");
      error << operand.getOperandNumber() << " is out of scope";
      error.attachNote(value.getLoc()) << "it is defined here";
      return error;
    }
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

Module::Module(Location location) : root(ModuleOp::create(location)) {}

Module::Module(StringRef source, StringRef fileName) {
  // A copy is aligned, and ends with a null.
  auto buffer = llvm::MemoryBuffer::getMemBufferCopy(source, fileName);
  if (std::optional<Refusal> refusal = vetSource(buffer, *getContext()))
    fail(refusal->message, FileLineColLoc::get(getContext(), fileName,
                                               refusal->line, refusal->column));
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(buffer), SMLoc());
  messages = attempt([&] {
    OwningOpRef<ModuleOp> parsed = parseModule(sources, getContext());
    if (!parsed || failed(verifyDepth(*parsed)))
      return failure();
    root = std::move(parsed);
    return success();
  });
}

Module::Module(const Module &input, StringRef pipeline) {
  checkNesting(pipeline);
  OwningOpRef<ModuleOp> copy = input.getVerifiedCopy();
  // Accept the form that mlir-opt takes, too.
  pipeline = pipeline.trim();
  if (pipeline.ends_with(")") && pipeline.consume_front("builtin.module("))
    pipeline = pipeline.drop_back();
  messages = attempt([&]() -> LogicalResult {
    // Owned by this frame, so that a crash leaks it.
    OwningOpRef<ModuleOp> module = std::move(copy);
    PassManager passes(getContext(), ModuleOp::getOperationName(),
                       PassManager::Nesting::Implicit);
    std::string problem;
    llvm::raw_string_ostream stream(problem);
    if (failed(parsePassPipeline(pipeline, passes, stream)))
      return emitError(UnknownLoc::get(getContext()),
                       StringRef(problem).trim());
    if (failed(passes.run(*module)) || failed(verifyDepth(*module)))
      return failure();
    root = std::move(module);
    return success();
  });
}

Module::~Module() {
  // Uses may run either way between the root and the loose blocks.
  root->getOperation()->dropAllReferences();
  loose.dropAllReferences();
}

Block *Module::createLooseBlock() { return &loose.emplaceBlock(); }

void Module::checkAttachable(Block *block, Block *parent) const {
  if (block->getParent() != &loose)
    fail("the block is already in an operation");
  unsigned depth = 1;
  for (; parent && parent != block; ++depth) {
    Operation *op = parent->getParentOp();
    if (!op || !op->getBlock())
      break;
    parent = op->getBlock();
  }
  if (parent == block)
    fail("a block cannot be put inside itself");
  if (depth > kMaxRegionDepth || !nestsWithin(*block, kMaxRegionDepth - depth))
    fail(getDepthError());
}

void Module::attach(Block *block, Region &region) {
  checkAttachable(block, region.getParentOp()->getBlock());
  region.getBlocks().splice(region.end(), loose.getBlocks(), block);
}

void Module::erase(Operation *op) {
  if (op == *root)
    fail("a module cannot erase itself");
  Block *grave = createLooseBlock();
  op->moveBefore(grave, grave->end());
}

OwningOpRef<ModuleOp> Module::getVerifiedCopy() const {
  // Unlike the root's, the copy's values have no users in loose blocks.
  OwningOpRef<ModuleOp> copy;
  attempt([&] {
    if (failed(verifyScopes(*root)))
      return failure();
    copy = getRoot().clone();
    return verifyGuarded(*copy);
  });
  return copy;
}

std::string Module::print(bool withLocations) const {
  OpPrintingFlags flags;
  flags.enableDebugInfo(withLocations).assumeVerified();
  auto print = [&](ModuleOp module) {
    return printToString([&](raw_ostream &os) { module->print(os, flags); });
  };
  try {
    return print(*getVerifiedCopy());
  } catch (const Failure &) {
    flags.printGenericOpForm();
    return print(*root);
  }
}

std::string Module::getBytecode() const {
  OwningOpRef<ModuleOp> copy = getVerifiedCopy();
  std::string bytes;
  attempt([&] {
    llvm::raw_string_ostream stream(bytes);
    return writeBytecodeToFile(*copy, stream);
  });
  return bytes;
}
