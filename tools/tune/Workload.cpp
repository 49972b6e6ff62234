//===- Workload.cpp - The program that is timed ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Workload.h"

#include "TPAL/InitAll.h"
#include "TPAL/Pipelines/Pipeline.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

/// The innermost loop is a `while`, whose effort is unknown, so that even a
/// tiny region is a region. It is bound by latency and touches no memory, which
/// keeps its time steady.
static constexpr llvm::StringLiteral kSource = R"mlir(
func.func @work(%regions: index, %width: index, %length: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %factor = arith.constant 6364136223846793005 : i64
  %all = scf.for %r = %c0 to %regions step %c1 iter_args(%seed = %one) -> i64 {
    %sum = scf.parallel (%i) = (%c0) to (%width) step (%c1) init (%one) -> i64 {
      %last:2 = scf.while (%x = %seed, %left = %length) : (i64, i64) -> (i64, i64) {
        %goes_on = arith.cmpi ne, %left, %zero : i64
        scf.condition(%goes_on) %x, %left : i64, i64
      } do {
      ^bb0(%x: i64, %left: i64):
        %product = arith.muli %x, %factor : i64
        %mixed = arith.xori %product, %left : i64
        %fewer = arith.subi %left, %one : i64
        scf.yield %mixed, %fewer : i64, i64
      }
      scf.reduce(%last#0 : i64) {
      ^bb0(%lhs: i64, %rhs: i64):
        %both = arith.addi %lhs, %rhs : i64
        scf.reduce.return %both : i64
      }
    }
    scf.yield %sum : i64
  }
  return %all : i64
}
)mlir";

std::unique_ptr<tpal::JITModule> tpal::compileWorkload(PointForm form) {
  DialectRegistry registry;
  registerAllDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(kSource, &context);
  PassManager pm(&context);
  buildPipeline(pm, PipelineOptions());
  if (!module || failed(pm.run(*module)))
    return nullptr;
  JITOptions options;
  options.pointForm = form;
  return JITModule::create(*module, options);
}
