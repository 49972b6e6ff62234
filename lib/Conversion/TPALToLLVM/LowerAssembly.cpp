//===- LowerAssembly.cpp - Running the paper's assembly -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   tpal.asm.program { ... }   =>   program = {@f.assembly, names, inputs, ...}
//                                   tpal_asm_run(&program)
//
//===----------------------------------------------------------------------===//

#include "AssemblyCode.h"
#include "TPAL/Conversion/TPALToLLVM/AssemblyInputs.h"
#include "TPAL/Conversion/TPALToLLVM/Passes.h"
#include "assembly/Assignment.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_LOWERASSEMBLYPASS
#include "TPAL/Conversion/TPALToLLVM/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

/// Marks the global that holds a program's inputs, and lists their names.
constexpr StringLiteral kRegistersAttrName = "tpal.registers";

/// Returns registers that are not set, and one more, since no array is empty.
static SmallVector<tpal_asm_register> createRegisterFile(size_t size) {
  return SmallVector<tpal_asm_register>(size + 1, {0, TPAL_ASM_UNSET});
}

static SmallVector<int64_t> listWords(ArrayRef<tpal_asm_register> registers) {
  SmallVector<int64_t> words;
  for (auto [value, kind] : registers)
    words.append({value, kind});
  return words;
}

static LLVM::GlobalOp createTable(Location loc, StringRef name,
                                  ArrayRef<int64_t> words,
                                  RuntimeABI &runtime) {
  OpBuilder builder(loc.getContext());
  auto table = LLVM::GlobalOp::create(
      builder, loc,
      LLVM::LLVMArrayType::get(builder.getI64Type(), words.size()),
      /*isConstant=*/true, LLVM::Linkage::Private, name,
      builder.getI64TensorAttr(words));
  SymbolTable &symbols = runtime.getSymbols();
  symbols.insert(table, cast<ModuleOp>(symbols.getOp()).begin());
  return table;
}

static void lower(AsmProgramOp program, RuntimeABI &runtime, bool isSerial) {
  AssemblyTables tables(program);
  func::FuncOp code = createAssemblyCode(program, tables, runtime, isSerial);

  OpBuilder builder(program);
  Location loc = program.getLoc();
  LLVM::GlobalOp inputs = createTable(
      loc, "tpal.inputs",
      listWords(createRegisterFile(tables.getNumRegisters())), runtime);
  std::string registerNames = tables.listRegisters();
  inputs->setAttr(kRegistersAttrName, builder.getStringAttr(registerNames));
  LLVM::GlobalOp targets =
      createTable(loc, "tpal.targets", tables.listTargets(), runtime);

  auto createWord = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(builder, loc, value, /*width=*/64);
  };
  auto place = loc->findInstanceOf<FileLineColLoc>();
  SmallVector<Value> fields{
      createWord(TPAL_ABI_VERSION),
      runtime.createAddressOf(builder, loc, code),
      runtime.createString(builder, loc, registerNames),
      runtime.createString(builder, loc, tables.listLabels()),
      LLVM::AddressOfOp::create(builder, loc, inputs),
      LLVM::AddressOfOp::create(builder, loc, targets),
      runtime.createString(builder, loc,
                           place ? place.getFilename().getValue() : ""),
      createWord(place ? place.getLine() : 0),
      createWord(place ? place.getColumn() : 0),
      createWord(isSerial)};
  static_assert(sizeof(tpal_asm_program) == 10 * sizeof(int64_t));
  Frame frame = runtime.getFrame(ValueRange(fields).getTypes());
  Value address = frame.createAlloca(builder, loc);
  frame.createStore(builder, loc, address, 0, fields);
  runtime.createCall(builder, loc, RuntimeFunction::AsmRun, address);
  program.erase();
}

namespace {
struct LowerAssemblyPass
    : mlir::tpal::impl::LowerAssemblyPassBase<LowerAssemblyPass> {
  using Base::Base;
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SmallVector<AsmProgramOp> programs;
    module.walk([&](AsmProgramOp program) { programs.push_back(program); });
    if (programs.empty())
      return markAllAnalysesPreserved();

    RuntimeABI runtime(module);
    for (AsmProgramOp program : programs) {
      Operation *parent = program->getParentOp();
      if (!isa<func::FuncOp>(parent) || parent->getParentOp() != module) {
        program.emitOpError("can only be lowered directly in a 'func.func' of "
                            "the top-level module");
        return signalPassFailure();
      }
      lower(program, runtime, serial);
    }
    if (runtime.hasFailed())
      signalPassFailure();
  }
};
} // namespace

llvm::Error mlir::tpal::setAssemblyInputs(ModuleOp module,
                                          ArrayRef<std::string> assignments) {
  bool isApplied = assignments.empty();
  for (auto inputs : module.getOps<LLVM::GlobalOp>()) {
    auto list = inputs->getAttrOfType<StringAttr>(kRegistersAttrName);
    if (!list)
      continue;
    ::tpal::Names names = ::tpal::splitNames(list.getValue());
    SmallVector<tpal_asm_register> registers = createRegisterFile(names.size());
    for (const std::string &text : assignments)
      if (auto refusal = ::tpal::assignRegister(text, names, registers.data()))
        return llvm::createStringError(*refusal);
    inputs.setValueAttr(Builder(module).getI64TensorAttr(listWords(registers)));
    isApplied = true;
  }
  if (!isApplied)
    return llvm::createStringError(
        "only an assembly program has registers to --set");
  return llvm::Error::success();
}
