//===- Signature.cpp - How Python calls a function ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Signature.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Support/DebugStringHelper.h"

using namespace mlir;
using namespace mlir::tpal::python;

/// NumPy's limit.
static constexpr int64_t kMaxRank = 64;

/// Returns the name that NumPy or ml_dtypes has for a scalar type; an empty one
/// if neither has one.
static std::string getDType(Type type) {
  if (auto quantized = dyn_cast<quant::QuantizedType>(type))
    return getDType(IntegerType::get(
        type.getContext(), quantized.getStorageTypeIntegralWidth(),
        quantized.isSigned() ? IntegerType::Signed : IntegerType::Unsigned));
  if (type.isBF16())
    return "bfloat16";
  // As f8E4M3FN is float8_e4m3fn.
  if (type.isFloat() && type.getIntOrFloatBitWidth() < 16)
    return "float" + std::to_string(type.getIntOrFloatBitWidth()) + "_" +
           StringRef(debugString(type)).drop_front(2).lower();
  if (type.isIndex())
    return "int64";
  if (type.isInteger(1))
    return "bool";
  if (auto integer = dyn_cast<IntegerType>(type);
      integer && llvm::is_contained({8U, 16U, 32U, 64U}, integer.getWidth()))
    return (integer.isUnsigned() ? "uint" : "int") +
           std::to_string(integer.getWidth());
  if (type.isF16() || type.isF32() || type.isF64())
    return "float" + std::to_string(type.getIntOrFloatBitWidth());
  if (auto complex = dyn_cast<ComplexType>(type)) {
    Type part = complex.getElementType();
    if (part.isF32() || part.isF64())
      return "complex" + std::to_string(2 * part.getIntOrFloatBitWidth());
  }
  return "";
}

static std::vector<std::optional<int64_t>> getKnown(ArrayRef<int64_t> values) {
  std::vector<std::optional<int64_t>> known;
  for (int64_t value : values)
    known.push_back(ShapedType::isStatic(value) ? std::optional(value)
                                                : std::nullopt);
  return known;
}

/// Fills in `slot`. Returns what is wrong with `type`, if anything.
static StringRef describe(Type type, bool isResult, Slot &slot) {
  slot.type = debugString(type);
  slot.isTensor = isa<TensorType>(type);
  slot.isArray = slot.isTensor || isa<BaseMemRefType>(type);
  Type element = slot.isArray ? cast<ShapedType>(type).getElementType() : type;
  slot.dtype = getDType(element);
  slot.isSignless = element.isSignlessIntOrIndex() && !element.isInteger(1);
  if (slot.dtype.empty())
    return "NumPy has no such type";
  if (!slot.isArray)
    return "";

  if (auto memref = dyn_cast<BaseMemRefType>(type);
      memref && memref.getMemorySpace())
    return "it is not in the host's memory";
  if (auto tensor = dyn_cast<RankedTensorType>(type);
      tensor && tensor.getEncoding())
    return "it has an encoding; pass its parts as dense tensors";
  auto shaped = cast<ShapedType>(type);
  if (!shaped.hasRank())
    return isResult ? "its rank is unknown" : "";
  if (shaped.getRank() > kMaxRank)
    return "NumPy has no arrays of that rank";
  slot.shape = getKnown(shaped.getShape());

  auto memref = dyn_cast<MemRefType>(type);
  if (!memref || memref.getLayout().isIdentity())
    return "";
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (failed(memref.getStridesAndOffset(strides, offset)))
    return "its layout is not strided";
  slot.strides = getKnown(strides);
  slot.offset = ShapedType::isStatic(offset) ? offset : 0;
  return "";
}

static Signature describe(FunctionOpInterface function) {
  Signature signature;
  signature.name = function.getName();
  signature.type = debugString(FunctionType::get(function.getContext(),
                                                 function.getArgumentTypes(),
                                                 function.getResultTypes()));
  auto add = [&](TypeRange types, bool isResult, std::vector<Slot> &slots) {
    for (Type type : types) {
      Slot &slot = slots.emplace_back();
      StringRef reason = describe(type, isResult, slot);
      if (!reason.empty() && signature.obstacle.empty())
        signature.obstacle =
            (Twine(isResult ? "result " : "argument ") + Twine(slots.size()) +
             " is " + slot.type + ", and " + reason)
                .str();
    }
  };
  add(function.getArgumentTypes(), /*isResult=*/false, signature.parameters);
  add(function.getResultTypes(), /*isResult=*/true, signature.results);
  return signature;
}

/// Whether `op` may take it for granted that an unranked memref is dense.
static bool assumesDense(Operation *op) {
  if (llvm::none_of(op->getOperandTypes(), llvm::IsaPred<UnrankedMemRefType>))
    return false;
  if (auto cast = dyn_cast<memref::CastOp>(op)) {
    auto type = dyn_cast<MemRefType>(cast.getType());
    return type && type.getRank() > 0 && type.isStrided() &&
           type.isLastDimUnitStride();
  }
  if (auto call = dyn_cast<CallOpInterface>(op)) {
    auto callee =
        dyn_cast_if_present<FunctionOpInterface>(call.resolveCallable());
    return !callee || callee.isExternal();
  }
  return isa<memref::ReinterpretCastOp, memref::ReshapeOp>(op);
}

std::vector<Signature> tpal::python::describePublicFunctions(ModuleOp module) {
  bool needsDense = false;
  module.walk(
      [&](Operation *op) { needsDense = needsDense || assumesDense(op); });
  std::vector<Signature> signatures;
  for (auto function : module.getOps<FunctionOpInterface>()) {
    if (!function.isPublic() || function.isExternal())
      continue;
    for (Slot &slot : signatures.emplace_back(describe(function)).parameters)
      if (slot.isArray && !slot.isTensor && !slot.shape && !needsDense)
        slot.strides.emplace();
  }
  return signatures;
}

void tpal::python::addTrampoline(ModuleOp module, Signature &signature) {
  auto callee = module.lookupSymbol<LLVM::LLVMFuncOp>(signature.name);
  // So that LLVM compiles its body once, in the trampoline.
  callee.setLinkage(LLVM::Linkage::Internal);

  MLIRContext *context = module.getContext();
  auto builder =
      ImplicitLocOpBuilder::atBlockEnd(callee.getLoc(), module.getBody());
  Type pointer = LLVM::LLVMPointerType::get(context);
  signature.trampoline = "tpal.call." + signature.name;
  auto trampoline = LLVM::LLVMFuncOp::create(
      builder, signature.trampoline,
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(context), pointer));
  builder.setInsertionPointToStart(trampoline.addEntryBlock(builder));

  const DataLayout layout(module);
  int32_t numWords = 0;
  auto takeWordsFor = [&](Type type) -> Value {
    int32_t first = numWords;
    numWords += llvm::divideCeil(layout.getTypeSize(type), sizeof(int64_t));
    return LLVM::GEPOp::create(builder, pointer, builder.getI64Type(),
                               trampoline.getArgument(0),
                               ArrayRef<LLVM::GEPArg>(first));
  };
  SmallVector<Value> arguments;
  for (Type type : callee.getArgumentTypes())
    arguments.push_back(
        LLVM::LoadOp::create(builder, type, takeWordsFor(type)));
  auto call = LLVM::CallOp::create(builder, callee, arguments);
  for (size_t index = 0; index < signature.results.size(); ++index) {
    Value result = call.getResult();
    if (signature.results.size() > 1)
      result = LLVM::ExtractValueOp::create(builder, result, index);
    if (result.getType().isInteger() &&
        result.getType().getIntOrFloatBitWidth() < 8)
      result = LLVM::ZExtOp::create(builder, builder.getI8Type(), result);
    LLVM::StoreOp::create(builder, result, takeWordsFor(result.getType()));
  }
  LLVM::ReturnOp::create(builder, ValueRange());
}
