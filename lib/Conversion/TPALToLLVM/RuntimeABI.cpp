//===- RuntimeABI.cpp - The runtime, as IR sees it ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RuntimeABI.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tpal/abi.h"
#include "llvm/IR/Attributes.h"

using namespace mlir;
using namespace mlir::tpal;

static_assert(offsetof(tpal_mark, older) == MarkOlder * sizeof(uint64_t) &&
              offsetof(tpal_mark, handler) == MarkHandler * sizeof(uint64_t) &&
              offsetof(tpal_mark, record) == MarkRecord * sizeof(uint64_t) &&
              sizeof(tpal_mark) == NumMarkFields * sizeof(uint64_t));

std::string tpal::describePlace(Location loc) {
  auto place = loc->findInstanceOf<FileLineColLoc>();
  if (!place)
    return {};
  return (place.getFilename().getValue() + ":" + Twine(place.getLine()) + ":" +
          Twine(place.getColumn()) + ": ")
      .str();
}

Value tpal::createIsNonZero(OpBuilder &builder, Location loc, Value value) {
  return LLVM::ICmpOp::create(
      builder, loc, LLVM::ICmpPredicate::ne, value,
      LLVM::ZeroOp::create(builder, loc, value.getType()));
}

Value tpal::createUnlikely(OpBuilder &builder, Location loc, Value condition) {
  Value never = LLVM::ConstantOp::create(builder, loc, builder.getI1Type(), 0);
  return LLVM::ExpectOp::create(builder, loc, condition, never);
}

void tpal::createUnlikelyIf(OpBuilder &builder, Location loc, Value condition,
                            function_ref<void(OpBuilder &)> createBody) {
  auto branch =
      scf::IfOp::create(builder, loc, createUnlikely(builder, loc, condition),
                        /*withElseRegion=*/false);
  OpBuilder body = branch.getThenBodyBuilder();
  createBody(body);
}

void tpal::makeInternal(func::FuncOp function) {
  function.setPrivate();
  function->removeAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName());
  function->removeAttr("llvm.linkage");
}

RuntimeABI::RuntimeABI(ModuleOp module)
    : module(module), symbols(module), memrefUses(symbols),
      converter(module.getContext()),
      pointerType(LLVM::LLVMPointerType::get(module.getContext())) {}

LogicalResult RuntimeABI::checkStorable(Operation *user,
                                        TypeRange types) const {
  for (Type type : types)
    if (!converter.convertType(type))
      return emitError(user->getLoc())
             << "cannot lower a value of type " << type << " to LLVM";
  return success();
}

uint64_t RuntimeABI::getStride(Type type) const {
  // What has no LLVM form is refused later.
  Type lowered = converter.convertType(type);
  if (!lowered)
    return 1;
  uint64_t bytes = DataLayout(module).getTypeSize(lowered).getKnownMinValue();
  return lowered.isIntOrFloat() ? llvm::PowerOf2Ceil(bytes) : bytes;
}

Type RuntimeABI::lowerRecord(Type type) const {
  return isa<JoinRecordType>(type) ? pointerType : type;
}

Frame RuntimeABI::getClosureFrame(func::FuncOp callee) const {
  SmallVector<Frame::Field> fields(callee.getResultTypes());
  for (auto [number, type] : llvm::enumerate(callee.getArgumentTypes()))
    fields.emplace_back(type, memrefUses.get(callee, number));
  return Frame(converter, fields);
}

Frame RuntimeABI::getMarkFrame(const MarkLayout &layout) const {
  // A loop's position and end are the first two arguments of its handler.
  func::FuncOp handler = layout.handler;
  unsigned leading = layout.getFirstOperandField() - NumMarkFields;
  SmallVector<Frame::Field> fields(NumMarkFields, pointerType);
  for (auto [number, type] : llvm::enumerate(handler.getArgumentTypes()))
    if (!layout.ownRecord || number != leading + *layout.ownRecord)
      fields.emplace_back(lowerRecord(type), memrefUses.get(handler, number));
  return Frame(converter, fields);
}

void RuntimeABI::reportClash(Operation *existing, StringRef name) {
  emitError(existing->getLoc()) << "'" << name << "' is the runtime's name";
  clashed = true;
}

bool tpal::raisesFailures(StringRef name) {
  return name.starts_with("tpal_fail") || name.starts_with("tpal_alloc") ||
         name.starts_with("tpal_log") || name.starts_with("tpal_race");
}

static void setEffects(LLVM::LLVMFuncOp function, LLVM::ModRefInfo arguments,
                       LLVM::ModRefInfo inaccessible,
                       LLVM::ModRefInfo other = LLVM::ModRefInfo::NoModRef) {
  function.setMemoryEffectsAttr(LLVM::MemoryEffectsAttr::get(
      function.getContext(), other, arguments, inaccessible,
      /*errnoMem=*/other, /*targetMem0=*/other, /*targetMem1=*/other));
}

/// Lets LLVM treat `function` as it does malloc or free, and so keep a small
/// buffer in registers.
static void setAllocatorKind(LLVM::LLVMFuncOp function,
                             llvm::AllocFnKind kind) {
  Builder builder(function);
  function.setPassthroughAttr(builder.getArrayAttr(
      {builder.getStrArrayAttr({"alloc-family", "tpal"}),
       builder.getStrArrayAttr(
           {"allockind", std::to_string(llvm::to_underlying(kind))})}));
}

LLVM::LLVMFuncOp RuntimeABI::declare(RuntimeFunction function) {
  using LLVM::ModRefInfo;
  using Names = LLVM::LLVMDialect;
  OpBuilder builder(module.getContext());
  Type ptr = pointerType, none = builder.getType<LLVM::LLVMVoidType>();
  Type i1 = builder.getI1Type(), i32 = builder.getI32Type(),
       i64 = builder.getI64Type();
  auto create = [&](StringRef name, Type result, ArrayRef<Type> inputs,
                    ArrayRef<StringRef> hints = {}, bool isVariadic = false) {
    auto type = LLVM::LLVMFunctionType::get(result, inputs, isVariadic);
    Operation *existing = symbols.lookup(name);
    auto declaration = dyn_cast_if_present<LLVM::LLVMFuncOp>(existing);
    if (declaration && declaration.getFunctionType() == type)
      return declaration;
    if (existing)
      reportClash(existing, name);
    declaration =
        LLVM::LLVMFuncOp::create(builder, module.getLoc(), name, type);
    declaration.setPrivate();
    declaration.setNoUnwind(true);
    if (!hints.empty())
      declaration.setPassthroughAttr(builder.getStrArrayAttr(hints));
    symbols.insert(declaration, module.begin());
    return declaration;
  };

  switch (function) {
  case RuntimeFunction::Run:
    return create("tpal_run", none, {ptr, ptr, ptr});
  case RuntimeFunction::ChooseSplit:
    return create("tpal_choose_split", i64, {ptr, i64, i64});
  case RuntimeFunction::CountThieves:
    return create("tpal_count_thieves", i64, {});
  case RuntimeFunction::SyncSignals:
    return create("tpal_sync_signals", none, {ptr}, {"cold"});
  case RuntimeFunction::ClosureAlloc:
    return create("tpal_closure_alloc", ptr, {ptr, i64});
  case RuntimeFunction::Fork:
    return create("tpal_fork", none, {ptr, ptr, ptr, ptr});
  case RuntimeFunction::Join:
    return create("tpal_join", ptr, {ptr, ptr, ptr});
  case RuntimeFunction::Try:
    return create("tpal_try", none, {ptr, ptr});
  case RuntimeFunction::Fail:
    return create("tpal_fail", none, {ptr}, {"cold", "noreturn"});
  case RuntimeFunction::FailWith:
    return create("tpal_fail_with", none, {ptr, ptr}, {"cold", "noreturn"},
                  /*isVariadic=*/true);
  case RuntimeFunction::CheckFailure: {
    // What an interrupted call has stored is unspecified, so any access may
    // move past this.
    LLVM::LLVMFuncOp check = create("tpal_check_failure", none, {}, {"cold"});
    setEffects(check, ModRefInfo::NoModRef, ModRefInfo::ModRef);
    return check;
  }
  case RuntimeFunction::Beat: {
    // Loads may be hoisted past a beat, but stores not sunk: a task that it
    // forks may read them. What it writes is only accessed as volatile.
    LLVM::LLVMFuncOp beat = create("tpal_beat", none, {ptr, ptr}, {"cold"});
    setEffects(beat, ModRefInfo::Ref, ModRefInfo::ModRef, ModRefInfo::Ref);
    return beat;
  }
  case RuntimeFunction::StackRoom: {
    LLVM::LLVMFuncOp room = create("tpal_stack_room", i64, {});
    setEffects(room, ModRefInfo::NoModRef, ModRefInfo::ModRef);
    return room;
  }
  case RuntimeFunction::ViewsOverlap:
  case RuntimeFunction::ViewOverlapsItself: {
    LLVM::LLVMFuncOp test =
        function == RuntimeFunction::ViewsOverlap
            ? create("tpal_views_overlap", i1, {i64, i32, i32}, {},
                     /*isVariadic=*/true)
            : create("tpal_view_overlaps_itself", i1, {i32}, {},
                     /*isVariadic=*/true);
    setEffects(test, ModRefInfo::NoModRef, ModRefInfo::NoModRef);
    test.setWillReturn(true);
    return test;
  }
  case RuntimeFunction::Alloc:
  case RuntimeFunction::AllocUntracked: {
    LLVM::LLVMFuncOp alloc =
        create(function == RuntimeFunction::Alloc ? "tpal_alloc"
                                                  : "tpal_alloc_untracked",
               ptr, {i64});
    setEffects(alloc, ModRefInfo::NoModRef, ModRefInfo::ModRef);
    setAllocatorKind(alloc, llvm::AllocFnKind::Alloc |
                                llvm::AllocFnKind::Uninitialized);
    alloc.setResultAttr(0, Names::getNoAliasAttrName(), builder.getUnitAttr());
    return alloc;
  }
  case RuntimeFunction::Free: {
    LLVM::LLVMFuncOp release = create("tpal_free", none, {ptr});
    setEffects(release, ModRefInfo::ModRef, ModRefInfo::ModRef);
    setAllocatorKind(release, llvm::AllocFnKind::Free);
    release.setWillReturn(true);
    for (StringRef name :
         {Names::getAllocatedPointerAttrName(), Names::getNoCaptureAttrName()})
      release.setArgAttr(0, name, builder.getUnitAttr());
    return release;
  }
  case RuntimeFunction::PoolMark:
    return create("tpal_pool_mark", i64, {});
  case RuntimeFunction::PoolAdd:
    return create("tpal_pool_add", none, {ptr});
  case RuntimeFunction::PoolTake:
    return create("tpal_pool_take", i1, {i64, ptr});
  case RuntimeFunction::PoolKeep:
    return create("tpal_pool_keep", i64, {i64, ptr});
  case RuntimeFunction::PoolRelease:
    return create("tpal_pool_release", none, {i64});
  case RuntimeFunction::AllocContainer:
    return create("tpal_alloc_container", i64, {i64, i64});
  case RuntimeFunction::AllocPart:
    return create("tpal_alloc_part", none, {ptr, i64, i64, i64});
  case RuntimeFunction::Hold:
    return create("tpal_hold", none, {ptr});
  case RuntimeFunction::Release:
    return create("tpal_release", none, {ptr});
  case RuntimeFunction::IsHeld:
    return create("tpal_is_held", i1, {ptr});
  case RuntimeFunction::LogOpen:
    return create("tpal_log_open", ptr, {});
  case RuntimeFunction::LogFind:
    return create("tpal_log_find", ptr, {ptr, i64});
  case RuntimeFunction::LogAdd:
    return create("tpal_log_add", ptr, {ptr, ptr, i64});
  case RuntimeFunction::LogClose:
    return create("tpal_log_close", none, {ptr, ptr});
  case RuntimeFunction::RaceIsWatching:
    return create("tpal_race_is_watching", i1, {});
  case RuntimeFunction::RaceEnter:
    return create("tpal_race_enter", none, {ptr});
  case RuntimeFunction::RaceDimension:
    return create("tpal_race_dimension", none, {i64, i64, i64});
  case RuntimeFunction::RaceNext:
    return create("tpal_race_next", none, {});
  case RuntimeFunction::RaceLeave:
    return create("tpal_race_leave", none, {});
  case RuntimeFunction::RaceAccess:
    return create("tpal_race_access", none, {i64, i64, i32, ptr});
  case RuntimeFunction::RaceForget:
    return create("tpal_race_forget", none, {i64, i64});
  case RuntimeFunction::AsmRun:
    return create("tpal_asm_run", none, {ptr});
  case RuntimeFunction::AsmBeat:
    return create("tpal_asm_beat", i1, {ptr}, {"cold"});
  case RuntimeFunction::AsmRollForward:
    return create("tpal_asm_roll_forward", none, {ptr}, {"cold"});
  case RuntimeFunction::AsmJralloc:
    return create("tpal_asm_jralloc", i64, {ptr, i64});
  case RuntimeFunction::AsmFork:
    return create("tpal_asm_fork", none, {ptr, i64, i64, ptr});
  case RuntimeFunction::AsmReject:
    return create("tpal_asm_reject", none, {ptr, i64, i64, i64, ptr},
                  {"cold", "noreturn"});
  }
  llvm_unreachable("unknown runtime function");
}

Value RuntimeABI::createCall(OpBuilder &builder, Location loc,
                             RuntimeFunction function, ValueRange operands) {
  LLVM::LLVMFuncOp &declaration = declarations[function];
  if (!declaration)
    declaration = declare(function);
  return LLVM::CallOp::create(builder, loc, declaration, operands).getResult();
}

void RuntimeABI::createFailureCheck(OpBuilder &builder, Location loc) {
  Type i32 = builder.getI32Type();
  if (!failingCalls) {
    constexpr llvm::StringLiteral kName = "tpal_failing_calls";
    if (Operation *existing = symbols.lookup(kName))
      reportClash(existing, kName);
    OpBuilder detached(module.getContext());
    failingCalls = LLVM::GlobalOp::create(
        detached, module.getLoc(), i32, /*isConstant=*/false,
        LLVM::Linkage::External, kName, /*value=*/Attribute());
    symbols.insert(failingCalls, module.begin());
  }
  Value count = LLVM::LoadOp::create(
      builder, loc, i32, LLVM::AddressOfOp::create(builder, loc, failingCalls),
      /*alignment=*/4, /*isVolatile=*/true);
  createUnlikelyIf(builder, loc, createIsNonZero(builder, loc, count),
                   [&](OpBuilder &failing) {
                     createCall(failing, loc, RuntimeFunction::CheckFailure,
                                {});
                   });
}

func::FuncOp RuntimeABI::createFunction(func::FuncOp sibling, StringRef suffix,
                                        FunctionType type) {
  auto function = func::FuncOp::create(
      sibling.getLoc(), (sibling.getName() + "." + suffix).str(), type);
  function.setPrivate();
  function.addEntryBlock();
  symbols.insert(function, sibling->getIterator());
  return function;
}

func::FuncOp RuntimeABI::createTaskThunk(func::FuncOp callee,
                                         CallBuilder createCall) {
  func::FuncOp thunk = createFunction(
      callee, "thunk",
      FunctionType::get(module.getContext(),
                        {pointerType, pointerType, pointerType}, {}));
  auto builder = OpBuilder::atBlockEnd(&thunk.front());
  Location loc = thunk.getLoc();
  Frame frame = getClosureFrame(callee);
  Value closure = thunk.getArgument(2);
  ValueRange results =
      createCall(builder, thunk.getArgument(0), thunk.getArgument(1),
                 frame.createLoad(builder, loc, closure, callee.getNumResults(),
                                  callee.getNumArguments()));
  frame.createStore(builder, loc, closure, 0, results);
  func::ReturnOp::create(builder, loc);
  return thunk;
}

void RuntimeABI::replaceBodyWithRegion(func::FuncOp function,
                                       func::FuncOp thunk) {
  OwningOpRef<func::FuncOp> original = function.cloneWithoutRegions();
  original->getBody().takeBody(function.getBody());
  auto builder = OpBuilder::atBlockEnd(function.addEntryBlock());
  Location loc = function.getLoc();
  Frame frame = getClosureFrame(function);
  Value closure = frame.createAlloca(builder, loc);

  Value operands[] = {descriptor.createAddress(builder, loc, symbols),
                      createSite(builder, loc, thunk, *original), closure};
  frame.createStore(builder, loc, closure, function.getNumResults(),
                    function.getArguments());
  createCall(builder, loc, RuntimeFunction::Run, operands);
  func::ReturnOp::create(
      builder, loc,
      frame.createLoad(builder, loc, closure, 0, function.getNumResults()));
}

Value RuntimeABI::createAddressOf(OpBuilder &builder, Location loc,
                                  func::FuncOp function) {
  Value constant = func::ConstantOp::create(
      builder, loc, function.getFunctionType(), function.getName());
  return createCast(builder, loc, constant, pointerType);
}

Value RuntimeABI::createString(OpBuilder &builder, Location loc,
                               StringRef text) {
  OpBuilder detached(module.getContext());
  StringAttr bytes = builder.getStringAttr(text.str() + '\0');
  auto global = LLVM::GlobalOp::create(
      detached, loc,
      LLVM::LLVMArrayType::get(builder.getI8Type(), bytes.size()),
      /*isConstant=*/true, LLVM::Linkage::Private, "tpal.message", bytes);
  symbols.insert(global, module.begin());
  return LLVM::AddressOfOp::create(builder, loc, global);
}
