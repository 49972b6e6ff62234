//===- CatchFailures.cpp - Where a failed call returns --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   llvm.func @f() {             llvm.func internal @f.body() {
//     tpal_fail(...)        =>     tpal_fail(...)
//   }                            }
//                                llvm.func @f() { tpal_try(@f.thunk, %closure)
//                                }
//
// Calls within the module go to the body, so only the host's call catches.
//
//===----------------------------------------------------------------------===//

#include "RuntimeABI.h"
#include "TPAL/Conversion/TPALToLLVM/Passes.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_CATCHFAILURESPASS
#include "TPAL/Conversion/TPALToLLVM/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;
using LLVM::LLVMFuncOp;

constexpr StringLiteral kInterfacePrefix = "_mlir_ciface_";

namespace {
/// Who mentions each symbol. Found once, since a search for each function would
/// be quadratic.
struct Mentions {
  explicit Mentions(ModuleOp module);

  /// Adds the functions and globals that mention one of `found`, transitively.
  void addUsers(SetVector<StringAttr> &found) const;

  /// Each op, and the name of the function or global that holds it.
  DenseMap<StringAttr, SmallVector<std::pair<Operation *, StringAttr>>> users;
  SmallVector<StringAttr> callingPointers;
};
} // namespace

Mentions::Mentions(ModuleOp module) {
  for (auto holder : module.getOps<SymbolOpInterface>()) {
    holder->walk([&](Operation *op) {
      FlatSymbolRefAttr name;
      if (auto address = dyn_cast<LLVM::AddressOfOp>(op)) {
        name = address.getGlobalNameAttr();
      } else if (auto call = dyn_cast<CallOpInterface>(op)) {
        name = dyn_cast_if_present<FlatSymbolRefAttr>(
            dyn_cast<SymbolRefAttr>(call.getCallableForCallee()));
        if (!name)
          callingPointers.push_back(holder.getNameAttr());
      }
      if (name)
        users[name.getAttr()].emplace_back(op, holder.getNameAttr());
    });
  }
}

void Mentions::addUsers(SetVector<StringAttr> &found) const {
  for (unsigned next = 0; next < found.size(); ++next)
    if (auto mentions = users.find(found[next]); mentions != users.end())
      found.insert_range(llvm::make_second_range(mentions->second));
}

static SetVector<StringAttr> findFailing(ModuleOp module,
                                         const Mentions &mentions) {
  SetVector<StringAttr> failing;
  SmallVector<StringAttr> foreign;
  for (auto function : module.getOps<LLVMFuncOp>()) {
    if (function.isExternal() && raisesFailures(function.getName()))
      failing.insert(function.getNameAttr());
    else if (function.isExternal() && !function.getName().starts_with("tpal_"))
      foreign.push_back(function.getNameAttr());
  }
  mentions.addUsers(failing);

  // If one of them has its address taken, any unknown callee may reach it.
  if (llvm::any_of(failing, [&](StringAttr name) {
        return llvm::any_of(mentions.users.lookup(name), [](auto mention) {
          return isa<LLVM::AddressOfOp>(mention.first);
        });
      })) {
    failing.insert_range(foreign);
    failing.insert_range(mentions.callingPointers);
    mentions.addUsers(failing);
  }
  return failing;
}

/// Returns the C interface of `function`, if the module defines one.
static LLVMFuncOp getInterface(LLVMFuncOp function, SymbolTable &symbols) {
  auto interface =
      symbols.lookup<LLVMFuncOp>((kInterfacePrefix + function.getName()).str());
  return interface && !interface.isExternal() ? interface : nullptr;
}

static bool isEntry(LLVMFuncOp function, SymbolTable &symbols) {
  if (function.isExternal() || function.isVarArg())
    return false;
  // An interface stores the zeros that its function returns.
  if (StringRef name = function.getName();
      name.consume_front(kInterfacePrefix) && symbols.lookup(name))
    return false;
  return getInterface(function, symbols) ||
         (function.isPublic() &&
          !llvm::is_contained({LLVM::Linkage::Internal, LLVM::Linkage::Private},
                              function.getLinkage()));
}

static void makeLocal(LLVMFuncOp function, LLVMFuncOp sibling,
                      SymbolTable &symbols) {
  function.setPrivate();
  function.setLinkage(LLVM::Linkage::Internal);
  function.setVisibility_(LLVM::Visibility::Default);
  function.removeComdatAttr();
  function->removeAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName());
  symbols.insert(function, sibling->getIterator());
}

/// Moves the body of `function` to a new one, for the module's own uses.
static LLVMFuncOp splitOffBody(LLVMFuncOp function, const Mentions &mentions,
                               SymbolTable &symbols) {
  LLVMFuncOp body = function.cloneWithoutRegions();
  body.setName((function.getName() + ".body").str());
  body.getBody().takeBody(function.getBody());
  makeLocal(body, function, symbols);

  LLVMFuncOp interface = getInterface(function, symbols);
  auto name = FlatSymbolRefAttr::get(body);
  for (auto [user, holder] : mentions.users.lookup(function.getNameAttr())) {
    if (auto address = dyn_cast<LLVM::AddressOfOp>(user))
      address.setGlobalNameAttr(name);
    else if (!interface || holder != interface.getNameAttr())
      cast<CallOpInterface>(user).setCalleeFromCallable(name);
  }
  return body;
}

static void runUnderTry(LLVMFuncOp function, LLVMFuncOp body,
                        RuntimeABI &runtime) {
  SmallVector<Type> fields(function.getResultTypes());
  unsigned numResults = fields.size();
  llvm::append_range(fields, function.getArgumentTypes());
  Frame frame = runtime.getFrame(fields);
  Location loc = function.getLoc();
  OpBuilder builder(function.getContext());

  Type pointer = runtime.getPointerType();
  auto thunk = LLVMFuncOp::create(
      builder, loc, (function.getName() + ".thunk").str(),
      LLVM::LLVMFunctionType::get(builder.getType<LLVM::LLVMVoidType>(),
                                  {pointer, pointer, pointer}));
  makeLocal(thunk, function, runtime.getSymbols());
  builder.setInsertionPointToStart(thunk.addEntryBlock(builder));
  Value closure = thunk.getArgument(2);
  auto call =
      LLVM::CallOp::create(builder, loc, body,
                           frame.createLoad(builder, loc, closure, numResults,
                                            function.getNumArguments()));
  call.setCConv(body.getCConv());
  call.setArgAttrsAttr(body.getArgAttrsAttr());
  frame.createStore(builder, loc, closure, 0, call.getResults());
  LLVM::ReturnOp::create(builder, loc, ValueRange());

  // What the body promises of itself does not hold of the runtime.
  function.removeMemoryEffectsAttr();
  builder.setInsertionPointToStart(function.addEntryBlock(builder));
  closure = frame.createAlloca(builder, loc);
  frame.createClear(builder, loc, closure);
  frame.createStore(builder, loc, closure, numResults, function.getArguments());
  runtime.createCall(builder, loc, RuntimeFunction::Try,
                     {LLVM::AddressOfOp::create(builder, loc, thunk), closure});
  LLVM::ReturnOp::create(
      builder, loc, frame.createLoad(builder, loc, closure, 0, numResults));
}

namespace {
struct CatchFailuresPass
    : tpal::impl::CatchFailuresPassBase<CatchFailuresPass> {
  using Base::Base;
  void runOnOperation() override {
    ModuleOp module = getOperation();
    RuntimeABI runtime(module);
    SymbolTable &symbols = runtime.getSymbols();
    Mentions mentions(module);
    SetVector<StringAttr> failing = findFailing(module, mentions);
    for (auto function : llvm::to_vector(module.getOps<LLVMFuncOp>()))
      if ((interruptible || failing.contains(function.getNameAttr())) &&
          isEntry(function, symbols))
        runUnderTry(function, splitOffBody(function, mentions, symbols),
                    runtime);
    if (runtime.hasFailed())
      signalPassFailure();
  }
};
} // namespace
