//===- LowerAsserts.cpp - Failing a call ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   func @f() {                func private @f.body() {
//     cf.assert %ok, "no"  =>    scf.if not %ok { tpal_fail("f.mlir:2:3: ...")
//     }
//   }                          }
//                              func @f() { tpal_try(@f.thunk, %closure) }
//
// Calls within the module go to the body, so only the host's call catches.
//
//===----------------------------------------------------------------------===//

#include "Callers.h"
#include "RuntimeABI.h"
#include "TPAL/Conversion/TPALToLLVM/Passes.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_LOWERASSERTSPASS
#include "TPAL/Conversion/TPALToLLVM/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

static DenseSet<Operation *> findFunctionsThatCanFail(SymbolTable &symbols) {
  auto everyUse = [](Operation *) { return true; };
  DenseSet<Operation *> failing =
      findFunctionsReaching(symbols, llvm::IsaPred<cf::AssertOp>, everyUse);

  WalkResult escapes = symbols.getOp()->walk([&](func::ConstantOp address) {
    return failing.contains(symbols.lookup(address.getValue()))
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  if (!escapes.wasInterrupted())
    return failing;

  // One of them has its address taken, so any unknown callee may reach it.
  auto failsOrCallsOut = [&](Operation *op) {
    auto call = dyn_cast<func::CallOp>(op);
    if (!call)
      return isa<cf::AssertOp, CallOpInterface>(op);
    return symbols.lookup<func::FuncOp>(call.getCallee()).isExternal();
  };
  return findFunctionsReaching(symbols, failsOrCallsOut, everyUse);
}

static std::string formatMessage(cf::AssertOp assertion) {
  std::string message;
  llvm::raw_string_ostream stream(message);
  if (auto place = assertion.getLoc()->findInstanceOf<FileLineColLoc>())
    stream << place.getFilename().getValue() << ':' << place.getLine() << ':'
           << place.getColumn() << ": ";
  stream << "error: assertion failed: " << assertion.getMsg();
  return message;
}

static void lowerAssert(cf::AssertOp assertion, RuntimeABI &runtime) {
  OpBuilder builder(assertion);
  Location loc = assertion.getLoc();
  Value allOnes =
      LLVM::ConstantOp::create(builder, loc, builder.getI1Type(), 1);
  Value fails = LLVM::XOrOp::create(builder, loc, assertion.getArg(), allOnes);
  createUnlikelyIf(builder, loc, fails, [&](OpBuilder &failing) {
    runtime.createCall(
        failing, loc, RuntimeFunction::Fail,
        runtime.createString(failing, loc, formatMessage(assertion)));
  });
  assertion.erase();
}

/// `users` are the ops that mention `function`.
static LogicalResult catchFailures(func::FuncOp function,
                                   ArrayRef<Operation *> users,
                                   RuntimeABI &runtime) {
  if (failed(runtime.checkStorable(function, function.getArgumentTypes())) ||
      failed(runtime.checkStorable(function, function.getResultTypes())))
    return failure();

  func::FuncOp body = function.cloneWithoutRegions();
  body.setName((function.getName() + ".body").str());
  body.getBody().takeBody(function.getBody());
  makeInternal(body);
  StringAttr name = runtime.getSymbols().insert(body, function->getIterator());
  AttrTypeReplacer redirect;
  redirect.addReplacement([&](SymbolRefAttr callee) {
    bool isOld = callee == SymbolRefAttr::get(function);
    return std::pair<Attribute, WalkResult>(
        isOld ? SymbolRefAttr::get(name) : callee, WalkResult::skip());
  });
  for (Operation *user : users)
    redirect.replaceElementsIn(user);

  func::FuncOp thunk = runtime.createTaskThunk(
      function, [&](OpBuilder &builder, Value, Value, ValueRange arguments) {
        return ValueRange(
            func::CallOp::create(builder, body.getLoc(), body, arguments)
                .getResults());
      });
  runtime.replaceBodyWithEntry(function, RuntimeFunction::Try, thunk);
  return success();
}

namespace {
struct LowerAssertsPass : tpal::impl::LowerAssertsPassBase<LowerAssertsPass> {
  using Base::Base;
  void runOnOperation() override {
    ModuleOp module = getOperation();
    RuntimeABI runtime(module);
    DenseSet<Operation *> failing =
        findFunctionsThatCanFail(runtime.getSymbols());
    module.walk(
        [&](cf::AssertOp assertion) { lowerAssert(assertion, runtime); });

    // Found once, since a search for each function would be quadratic.
    auto uses = SymbolTable::getSymbolUses(&module.getBodyRegion());
    if (!uses) {
      emitError(module.getLoc(), "cannot find all uses of the functions");
      return signalPassFailure();
    }
    DenseMap<StringAttr, SmallVector<Operation *>> users;
    for (const SymbolTable::SymbolUse &use : *uses)
      users[use.getSymbolRef().getRootReference()].push_back(use.getUser());

    for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
      if (function.isPublic() &&
          (interruptible || failing.contains(function)) &&
          !takesJoinRecord(function) &&
          canLeaveTask(function.getResultTypes()) &&
          failed(
              catchFailures(function, users[function.getNameAttr()], runtime)))
        return signalPassFailure();
    if (runtime.hasFailed())
      signalPassFailure();
  }
};
} // namespace
