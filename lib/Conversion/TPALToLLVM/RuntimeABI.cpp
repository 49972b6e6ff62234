//===- RuntimeABI.cpp - The runtime, as IR sees it ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RuntimeABI.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tpal/abi.h"

using namespace mlir;
using namespace mlir::tpal;

static_assert(offsetof(tpal_mark, older) == MarkOlder * sizeof(uint64_t) &&
              offsetof(tpal_mark, handler) == MarkHandler * sizeof(uint64_t) &&
              offsetof(tpal_mark, next) == MarkNext * sizeof(uint64_t) &&
              offsetof(tpal_mark, end) == MarkEnd * sizeof(uint64_t) &&
              sizeof(tpal_mark) == MarkOperands * sizeof(uint64_t));

Value tpal::createCast(OpBuilder &builder, Location loc, Value value,
                       Type type) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(builder, loc, type, value)
      .getResult(0);
}

void tpal::createUnlikelyIf(OpBuilder &builder, Location loc, Value condition,
                            function_ref<void(OpBuilder &)> createBody) {
  Value never = LLVM::ConstantOp::create(builder, loc, builder.getI1Type(), 0);
  auto branch = scf::IfOp::create(
      builder, loc, LLVM::ExpectOp::create(builder, loc, condition, never),
      /*withElseRegion=*/false);
  OpBuilder body = branch.getThenBodyBuilder();
  createBody(body);
}

void tpal::makeInternal(func::FuncOp function) {
  function.setPrivate();
  function->removeAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName());
  function->removeAttr("llvm.linkage");
}

//===----------------------------------------------------------------------===//
// Frame
//===----------------------------------------------------------------------===//

/// A closure is less aligned than a wide vector would like, and how wide is up
/// to a target that is not chosen yet. LLVM infers what alignment it can.
static constexpr unsigned kFieldAlignment = 1;

Frame::Frame(const LLVMTypeConverter &converter, TypeRange types)
    : types(types) {
  layout = LLVM::LLVMStructType::getLiteral(
      &converter.getContext(), llvm::map_to_vector(types, [&](Type type) {
        return converter.convertType(type);
      }));
}

Value Frame::createAlloca(OpBuilder &builder, Location loc) const {
  auto function =
      builder.getInsertionBlock()->getParent()->getParentOfType<func::FuncOp>();
  auto entry = OpBuilder::atBlockBegin(&function.front());
  Value one = LLVM::ConstantOp::create(entry, loc, entry.getI64Type(), 1);
  return LLVM::AllocaOp::create(entry, loc,
                                entry.getType<LLVM::LLVMPointerType>(), layout,
                                one, alignof(uint64_t));
}

// The usual offset from null would be folded during translation, which in
// mlir-runner comes before the target's data layout is set.
Value Frame::createSize(OpBuilder &builder, Location loc, Value pointer) const {
  Value end = LLVM::GEPOp::create(builder, loc, pointer.getType(), layout,
                                  pointer, ArrayRef<LLVM::GEPArg>{1});
  Type i64 = builder.getI64Type();
  Value high = LLVM::PtrToIntOp::create(builder, loc, i64, end);
  Value low = LLVM::PtrToIntOp::create(builder, loc, i64, pointer);
  return LLVM::SubOp::create(builder, loc, high, low);
}

void Frame::createClear(OpBuilder &builder, Location loc, Value frame) const {
  LLVM::StoreOp::create(builder, loc,
                        LLVM::ZeroOp::create(builder, loc, layout), frame,
                        kFieldAlignment);
}

Value Frame::createAddress(OpBuilder &builder, Location loc, Value frame,
                           unsigned field) const {
  return LLVM::GEPOp::create(
      builder, loc, frame.getType(), layout, frame,
      ArrayRef<LLVM::GEPArg>{0, static_cast<int32_t>(field)},
      LLVM::GEPNoWrapFlags::inbounds);
}

void Frame::createStore(OpBuilder &builder, Location loc, Value frame,
                        unsigned first, ValueRange values,
                        bool isVolatile) const {
  for (auto [field, value] :
       llvm::zip(llvm::seq<unsigned>(first, types.size()), values)) {
    Value lowered = createCast(builder, loc, value, layout.getBody()[field]);
    LLVM::StoreOp::create(builder, loc, lowered,
                          createAddress(builder, loc, frame, field),
                          kFieldAlignment, isVolatile);
  }
}

SmallVector<Value> Frame::createLoad(OpBuilder &builder, Location loc,
                                     Value frame, unsigned first,
                                     unsigned count, bool isVolatile) const {
  SmallVector<Value> values;
  for (unsigned field : llvm::seq(first, first + count)) {
    Value lowered = LLVM::LoadOp::create(
        builder, loc, layout.getBody()[field],
        createAddress(builder, loc, frame, field), kFieldAlignment, isVolatile);
    values.push_back(createCast(builder, loc, lowered, types[field]));
  }
  return values;
}

//===----------------------------------------------------------------------===//
// RuntimeABI
//===----------------------------------------------------------------------===//

RuntimeABI::RuntimeABI(ModuleOp module)
    : module(module), symbols(module), converter(module.getContext()),
      pointerType(LLVM::LLVMPointerType::get(module.getContext())) {}

LogicalResult RuntimeABI::checkStorable(Operation *user,
                                        TypeRange types) const {
  for (Type type : types)
    if (!converter.convertType(type))
      return emitError(user->getLoc())
             << "cannot lower a value of type " << type << " to LLVM";
  return success();
}

Frame RuntimeABI::getClosureFrame(FunctionType type) const {
  SmallVector<Type> fields(type.getResults());
  llvm::append_range(fields, type.getInputs());
  return Frame(converter, fields);
}

Frame RuntimeABI::getMarkFrame(TypeRange handlerOperands) const {
  Type index = IndexType::get(pointerType.getContext());
  SmallVector<Type> fields{pointerType, pointerType, index,
                           index,       pointerType, index};
  llvm::append_range(fields, handlerOperands);
  return Frame(converter, fields);
}

LLVM::LLVMFuncOp RuntimeABI::declare(RuntimeFunction function) {
  OpBuilder builder(module.getContext());
  Type ptr = pointerType, none = builder.getType<LLVM::LLVMVoidType>();
  auto create = [&](StringRef name, Type result, ArrayRef<Type> inputs,
                    ArrayRef<StringRef> hints = {}) {
    auto type = LLVM::LLVMFunctionType::get(result, inputs);
    Operation *existing = symbols.lookup(name);
    auto declaration = dyn_cast_if_present<LLVM::LLVMFuncOp>(existing);
    if (declaration && declaration.getFunctionType() == type)
      return declaration;
    if (existing) {
      emitError(existing->getLoc()) << "'" << name << "' is the runtime's name";
      clashed = true;
    }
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
  case RuntimeFunction::ClosureAlloc:
    return create("tpal_closure_alloc", ptr, {ptr, builder.getI64Type()});
  case RuntimeFunction::Fork:
    return create("tpal_fork", none, {ptr, ptr, ptr, ptr});
  case RuntimeFunction::Join:
    return create("tpal_join", ptr, {ptr, ptr, ptr});
  case RuntimeFunction::Try:
    return create("tpal_try", none, {ptr, ptr});
  case RuntimeFunction::Fail:
    return create("tpal_fail", none, {ptr}, {"cold", "noreturn"});
  case RuntimeFunction::Beat: {
    // Loads may be hoisted past a beat, but stores not sunk: a task that it
    // forks may read them. What it writes is only accessed as volatile.
    using LLVM::ModRefInfo;
    LLVM::LLVMFuncOp beat = create("tpal_beat", none, {ptr, ptr}, {"cold"});
    beat.setMemoryEffectsAttr(builder.getAttr<LLVM::MemoryEffectsAttr>(
        /*other=*/ModRefInfo::Ref, /*argMem=*/ModRefInfo::Ref,
        /*inaccessibleMem=*/ModRefInfo::ModRef, /*errnoMem=*/ModRefInfo::Ref,
        /*targetMem0=*/ModRefInfo::Ref, /*targetMem1=*/ModRefInfo::Ref));
    return beat;
  }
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
  Frame frame = getClosureFrame(callee.getFunctionType());
  Value closure = thunk.getArgument(2);
  ValueRange results =
      createCall(builder, thunk.getArgument(0), thunk.getArgument(1),
                 frame.createLoad(builder, loc, closure, callee.getNumResults(),
                                  callee.getNumArguments()));
  frame.createStore(builder, loc, closure, 0, results);
  func::ReturnOp::create(builder, loc);
  return thunk;
}

void RuntimeABI::replaceBodyWithEntry(func::FuncOp function,
                                      RuntimeFunction entry,
                                      func::FuncOp thunk) {
  function.eraseBody();
  auto builder = OpBuilder::atBlockEnd(function.addEntryBlock());
  Location loc = function.getLoc();
  Frame frame = getClosureFrame(function.getFunctionType());
  Value closure = frame.createAlloca(builder, loc);

  SmallVector<Value> operands;
  if (entry == RuntimeFunction::Try)
    frame.createClear(builder, loc, closure);
  else
    operands.push_back(descriptor.createAddress(builder, loc, symbols));
  operands.append({createAddressOf(builder, loc, thunk), closure});
  frame.createStore(builder, loc, closure, function.getNumResults(),
                    function.getArguments());
  createCall(builder, loc, entry, operands);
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
