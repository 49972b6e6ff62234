//===- AssemblyCode.cpp - From blocks to a function -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each block has a *checked* copy, which works on the task's register file and
// tests the kind of each register that it reads. A block of a loop also has a
// *fast* copy, which works on stack slots that LLVM turns into registers:
//
//                                loop:  if (flag && beat()) goto promote
//   loop: [prppt promote]               if (a and r are integers) {
//     if-not-jump a, exit                 load a, r; goto body }
//     r := r + a             =>         <the block, with checks>
//     a := a - 1                 fast:  if (tagged flag && beat()) {
//     jump loop                           store a, r; goto promote }
//                                body:  if (!a) { store a, r; goto exit }
//                                       r += a; a -= 1; goto fast
//
// A large program has a function for each page. To go to a block of another
// page, that returns minus the block's number.
//
//===----------------------------------------------------------------------===//

#include "AssemblyCode.h"

#include "AssemblyFlow.h"
#include "TPAL/Conversion/TPALToLLVM/PollTag.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tpal;
using arith::CmpIPredicate;

/// Which argument of `tpal_asm_program::code` is the block to start at.
constexpr unsigned kLabelArgument = 3;

namespace {
/// The two words of a `tpal_asm_register`, or their addresses.
struct Words {
  Value value, kind;
};

/// Where the copies of a block start.
struct Starts {
  Block *checked = nullptr;
  /// Before and after the promotion point.
  Block *fast = nullptr, *fastBody = nullptr;
};

class CodeBuilder : ImplicitLocOpBuilder {
public:
  CodeBuilder(func::FuncOp function, const AssemblyTables &tables,
              const AssemblyFlow &flow, RuntimeABI &runtime, bool isSerial)
      : ImplicitLocOpBuilder(function.getLoc(), function.getContext()),
        function(function), tables(tables), flow(flow), runtime(runtime),
        isSerial(isSerial), worker(function.getArgument(0)),
        task(function.getArgument(1)), file(function.getArgument(2)) {}

  void buildPage(const AssemblyPage &page);
  /// Calls one of the `pages` after another, until the task joins or halts.
  void buildPageTurner(ArrayRef<func::FuncOp> pages);

private:
  Block *addBlock() { return function.addBlock(); }
  Value constant(int64_t value);
  Value compare(CmpIPredicate predicate, Value lhs, Value rhs) {
    return arith::CmpIOp::create(*this, predicate, lhs, rhs);
  }
  Value hasBits(Value value, int64_t mask) {
    return compare(CmpIPredicate::ne,
                   arith::AndIOp::create(*this, value, constant(mask)),
                   constant(0));
  }
  Value negate(Value value) {
    return arith::SubIOp::create(*this, constant(0), value);
  }
  Value call(RuntimeFunction callee, ValueRange operands) {
    return runtime.createCall(*this, getLoc(), callee, operands);
  }
  Value createPlace();

  /// Builds a branch to the block that `createTaken` fills and ends, and goes
  /// on in the other one.
  void leaveIf(Value condition, function_ref<void()> createTaken);

  Words getAddressInFile(StringAttr name);
  Words getSlots(StringAttr name);
  Words getAddress(StringAttr name) {
    return fastLoop ? getSlots(name) : getAddressInFile(name);
  }
  Value load(Value address) {
    return LLVM::LoadOp::create(*this, getI64Type(), address);
  }
  Words getContents(StringAttr name);
  void store(Words words, Words address);
  Words read(AsmRead read);
  void write(StringAttr name, Words words, AsmKinds kinds);
  /// Brings the register file up to date.
  void save();

  /// Starts `dispatch`, and returns the number of the block to go to.
  Value beginDispatch();
  void createSwitch(Value label, Block *otherwise, ArrayRef<AsmBlockOp> cases,
                    function_ref<Block *(AsmBlockOp)> getTarget);
  void createDispatch(const AssemblyPage &page);
  void createChecked(AsmBlockOp block);
  void createFast(AsmBlockOp block);
  void createPoint(AsmBlockOp block);
  void createLoopEntry(AsmBlockOp block);
  void createBody(AsmBlockOp block);
  Value createIsAsked(Value flag);
  /// Goes to the checked copy of `block`.
  void leaveFor(AsmBlockOp block);
  void createJump(Attribute target);
  Value createResult(AsmComputeOp op, Words lhs, Words rhs);
  Value createDivision(AsmComputeOp op, Value lhs, Value rhs);

  void translate(AsmMoveOp op);
  void translate(AsmComputeOp op);
  void translate(AsmIfJumpOp op);
  void translate(AsmJrallocOp op);
  void translate(AsmForkOp op);
  void translate(AsmJumpOp op) { createJump(op.getTarget()); }
  void translate(AsmJoinOp op);
  void translate(AsmHaltOp op);

  func::FuncOp function;
  const AssemblyTables &tables;
  const AssemblyFlow &flow;
  RuntimeABI &runtime;
  bool isSerial;
  Value worker, task, file;
  /// Goes to the block whose number is its argument.
  Block *dispatch = nullptr;
  DenseMap<Operation *, Starts> starts;
  DenseMap<Attribute, Value> constants;
  DenseMap<StringAttr, Words> addresses, slots;

  /// The loop whose fast copy is being built; null in a checked copy.
  const AssemblyLoop *fastLoop = nullptr;
  /// What the registers are known to hold at the insertion point.
  RegisterKinds known;
};
} // namespace

Value CodeBuilder::constant(int64_t value) {
  Value &shared = constants[getI64IntegerAttr(value)];
  if (!shared) {
    auto entry = OpBuilder::atBlockBegin(&function.front());
    shared = arith::ConstantIntOp::create(entry, function.getLoc(), value,
                                          /*width=*/64);
  }
  return shared;
}

Value CodeBuilder::createPlace() {
  return runtime.createString(*this, getLoc(), describePlace(getLoc()));
}

void CodeBuilder::leaveIf(Value condition, function_ref<void()> createTaken) {
  Block *taken = addBlock(), *onward = addBlock();
  cf::CondBranchOp::create(*this, condition, taken, onward);
  RegisterKinds before = known;
  setInsertionPointToEnd(taken);
  createTaken();
  known = std::move(before);
  setInsertionPointToEnd(onward);
}

//===----------------------------------------------------------------------===//
// Registers
//===----------------------------------------------------------------------===//

Words CodeBuilder::getAddressInFile(StringAttr name) {
  auto entry = OpBuilder::atBlockBegin(&function.front());
  auto createWord = [&](int32_t index) -> Value {
    return LLVM::GEPOp::create(entry, function.getLoc(), file.getType(),
                               getI64Type(), file,
                               ArrayRef<LLVM::GEPArg>{index});
  };
  Words &words = addresses[name];
  if (int32_t first = 2 * tables.getNumber(name); !words.value)
    words = {createWord(first), createWord(first + 1)};
  return words;
}

Words CodeBuilder::getSlots(StringAttr name) {
  Words &words = slots[name];
  if (!words.value) {
    Frame word = runtime.getFrame(getI64Type());
    words = {word.createAlloca(*this, getLoc()),
             word.createAlloca(*this, getLoc())};
  }
  return words;
}

Words CodeBuilder::getContents(StringAttr name) {
  Words address = getAddress(name);
  AsmKinds kinds = known.get(name);
  return {load(address.value),
          llvm::has_single_bit(kinds) ? constant(kinds) : load(address.kind)};
}

void CodeBuilder::store(Words words, Words address) {
  LLVM::StoreOp::create(*this, words.value, address.value);
  LLVM::StoreOp::create(*this, words.kind, address.kind);
}

Words CodeBuilder::read(AsmRead read) {
  if (auto integer = dyn_cast<IntegerAttr>(read.operand))
    return {constant(integer.getInt()), constant(TPAL_ASM_INTEGER)};
  if (AsmBlockOp block = tables.lookup(read.operand))
    return {constant(tables.getNumber(block)), constant(TPAL_ASM_LABEL)};

  auto name = cast<StringAttr>(read.operand);
  Words words = getContents(name);
  if (known.narrow(name, read.wanted))
    leaveIf(hasBits(words.kind, TPAL_ASM_ANY_KIND & ~read.wanted), [&] {
      call(RuntimeFunction::AsmReject,
           {task, constant(tables.getNumber(name)), words.kind,
            constant(read.wanted), createPlace()});
      LLVM::UnreachableOp::create(*this);
    });
  return words;
}

void CodeBuilder::write(StringAttr name, Words words, AsmKinds kinds) {
  Words address = getAddress(name);
  LLVM::StoreOp::create(*this, words.value, address.value);
  if (kinds != known.get(name) || !llvm::has_single_bit(kinds))
    LLVM::StoreOp::create(*this, words.kind, address.kind);
  known.set(name, kinds);
}

void CodeBuilder::save() {
  if (fastLoop)
    for (StringAttr name : fastLoop->written)
      store(getContents(name), getAddressInFile(name));
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

void CodeBuilder::buildPage(const AssemblyPage &page) {
  for (AsmBlockOp block : page.blocks) {
    starts[block] = {addBlock()};
    if (flow.get(block).loop) {
      starts[block].fast = addBlock();
      starts[block].fastBody = addBlock();
    }
  }
  createDispatch(page);
  for (AsmBlockOp block : page.blocks) {
    createChecked(block);
    if (flow.get(block).loop)
      createFast(block);
  }
  IRRewriter rewriter(getContext());
  (void)eraseUnreachableBlocks(rewriter, function.getBody());
}

void CodeBuilder::buildPageTurner(ArrayRef<func::FuncOp> pages) {
  Value label = beginDispatch();
  SmallVector<Value> operands(function.getArguments());
  operands[kLabelArgument] = label;
  SmallVector<Block *> calls;
  SmallVector<AsmBlockOp> entries;
  for (auto [code, page] : llvm::zip_equal(pages, flow.getPages())) {
    llvm::append_range(entries, page.entries);
    setInsertionPointToEnd(calls.emplace_back(addBlock()));
    Value outcome = func::CallOp::create(*this, code, operands).getResult(0);
    Value lowest = constant(-int64_t{TPAL_ASM_MAX_LABEL});
    leaveIf(compare(CmpIPredicate::uge, outcome, lowest), [&] {
      cf::BranchOp::create(*this, dispatch, ValueRange(negate(outcome)));
    });
    func::ReturnOp::create(*this, outcome);
  }
  setInsertionPointToEnd(dispatch);
  createSwitch(label, calls.front(), entries,
               [&](AsmBlockOp entry) { return calls[flow.get(entry).page]; });
}

Value CodeBuilder::beginDispatch() {
  dispatch = addBlock();
  setInsertionPointToEnd(&function.front());
  cf::BranchOp::create(*this, dispatch, function.getArgument(kLabelArgument));
  return dispatch->addArgument(getI64Type(), getLoc());
}

void CodeBuilder::createSwitch(Value label, Block *otherwise,
                               ArrayRef<AsmBlockOp> cases,
                               function_ref<Block *(AsmBlockOp)> getTarget) {
  auto numbers = llvm::map_to_vector(cases, [&](AsmBlockOp block) {
    return APInt(64, tables.getNumber(block));
  });
  cf::SwitchOp::create(*this, label, otherwise, ValueRange(), numbers,
                       llvm::map_to_vector(cases, getTarget),
                       SmallVector<ValueRange>(cases.size()));
}

void CodeBuilder::createDispatch(const AssemblyPage &page) {
  Value label = beginDispatch();
  Block *elsewhere = addBlock();
  setInsertionPointToEnd(elsewhere);
  func::ReturnOp::create(*this, negate(label));

  setInsertionPointToEnd(dispatch);
  // Jumps to registers, and joins, can make cycles too.
  if (!isSerial)
    runtime.createFailureCheck(*this, getLoc());
  createSwitch(label, elsewhere, page.entries.getArrayRef(),
               [&](AsmBlockOp entry) { return starts[entry].checked; });
}

void CodeBuilder::createChecked(AsmBlockOp block) {
  fastLoop = nullptr;
  known = {};
  setInsertionPointToEnd(starts[block].checked);
  createPoint(block);
  if (flow.get(block).isHeader)
    createLoopEntry(block);
  createBody(block);
}

void CodeBuilder::createFast(AsmBlockOp block) {
  fastLoop = flow.get(block).loop;
  known = flow.get(block).needs;
  setInsertionPointToEnd(starts[block].fast);
  createPoint(block);
  cf::BranchOp::create(*this, starts[block].fastBody);
  setInsertionPointToEnd(starts[block].fastBody);
  createBody(block);
}

Value CodeBuilder::createIsAsked(Value flag) {
  Value state = LLVM::LoadOp::create(*this, getI8Type(), flag, /*alignment=*/1,
                                     /*isVolatile=*/true);
  Value word = arith::ExtUIOp::create(*this, getI64Type(), state);
  return createUnlikely(*this, getLoc(), hasBits(word, TPAL_FLAG_ANY_POINT));
}

void CodeBuilder::createPoint(AsmBlockOp block) {
  setLoc(block.getLoc());
  if (flow.get(block).looksForHalt)
    runtime.createFailureCheck(*this, getLoc());
  if (isSerial || !block.getHandler())
    return;
  // Only a tagged poll may become a nop.
  Value flag = worker;
  if (fastLoop)
    flag = LLVM::AddrSpaceCastOp::create(
        *this, getType<LLVM::LLVMPointerType>(kPollAddressSpace), worker);
  Block *body = addBlock();
  leaveIf(createIsAsked(flag), [&] {
    leaveIf(call(RuntimeFunction::AsmBeat, task),
            [&] { leaveFor(tables.lookup(block.getHandlerAttr())); });
    cf::BranchOp::create(*this, body);
  });
  cf::BranchOp::create(*this, body);
  setInsertionPointToEnd(body);
}

void CodeBuilder::createLoopEntry(AsmBlockOp block) {
  const AssemblyFlow::Facts &facts = flow.get(block);
  Value suits = arith::ConstantIntOp::create(*this, 1, /*width=*/1);
  for (auto [name, allowed] : facts.needs)
    suits = arith::AndIOp::create(
        *this, suits, hasBits(load(getAddressInFile(name).kind), allowed));
  leaveIf(suits, [&] {
    if (!isSerial && llvm::any_of(facts.loop->blocks, [](AsmBlockOp member) {
          return member.getHandler();
        })) {
      Block *enter = addBlock();
      leaveIf(createIsAsked(worker), [&] {
        call(RuntimeFunction::AsmRollForward, task);
        cf::BranchOp::create(*this, enter);
      });
      cf::BranchOp::create(*this, enter);
      setInsertionPointToEnd(enter);
    }
    for (StringAttr name : facts.loop->registers)
      store(getContents(name), getSlots(name));
    cf::BranchOp::create(*this, starts[block].fastBody);
  });
}

void CodeBuilder::createBody(AsmBlockOp block) {
  for (Operation &instruction : *block.getBody()) {
    setLoc(instruction.getLoc());
    llvm::TypeSwitch<Operation *>(&instruction)
        .Case<AsmMoveOp, AsmComputeOp, AsmIfJumpOp, AsmJrallocOp, AsmForkOp,
              AsmJumpOp, AsmJoinOp, AsmHaltOp>([&](auto op) { translate(op); });
  }
}

void CodeBuilder::leaveFor(AsmBlockOp block) {
  save();
  if (Block *start = starts.lookup(block).checked)
    cf::BranchOp::create(*this, start);
  else
    func::ReturnOp::create(*this, constant(-int64_t{tables.getNumber(block)}));
}

void CodeBuilder::createJump(Attribute target) {
  AsmBlockOp block = tables.lookup(target);
  if (!block) {
    Value label = read({target, TPAL_ASM_LABEL}).value;
    save();
    cf::BranchOp::create(*this, dispatch, label);
  } else if (fastLoop && flow.get(block).loop == fastLoop &&
             known.implies(flow.get(block).needs)) {
    cf::BranchOp::create(*this, starts[block].fast);
  } else {
    leaveFor(block);
  }
}

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

void CodeBuilder::translate(AsmMoveOp op) {
  Words words = read(getAsmReads(op).front());
  auto source = dyn_cast<StringAttr>(op.getSource());
  write(op.getDestinationAttr(), words,
        source ? known.get(source) : getLiteralKind(op.getSource()));
}

void CodeBuilder::translate(AsmComputeOp op) {
  SmallVector<AsmRead, 2> reads = getAsmReads(op);
  Words lhs = read(reads[0]), rhs = read(reads[1]);
  write(op.getDestinationAttr(),
        {createResult(op, lhs, rhs), constant(TPAL_ASM_INTEGER)},
        TPAL_ASM_INTEGER);
}

Value CodeBuilder::createResult(AsmComputeOp op, Words lhs, Words rhs) {
  Value a = lhs.value, b = rhs.value;
  auto widen = [&](Value truth) -> Value {
    return arith::ExtUIOp::create(*this, getI64Type(), truth);
  };
  auto createCount = [&]() -> Value {
    return arith::AndIOp::create(*this, b, constant(63));
  };
  auto createDifference = [&]() -> Value {
    return arith::OrIOp::create(
        *this, arith::XOrIOp::create(*this, a, b),
        arith::XOrIOp::create(*this, lhs.kind, rhs.kind));
  };
  switch (op.getKind()) {
  case AsmOperator::Add:
    return arith::AddIOp::create(*this, a, b);
  case AsmOperator::Sub:
    return arith::SubIOp::create(*this, a, b);
  case AsmOperator::Mul:
    return arith::MulIOp::create(*this, a, b);
  case AsmOperator::Div:
  case AsmOperator::Rem:
    return createDivision(op, a, b);
  case AsmOperator::And:
    return arith::AndIOp::create(*this, a, b);
  case AsmOperator::Or:
    return arith::OrIOp::create(*this, a, b);
  case AsmOperator::Xor:
    return arith::XOrIOp::create(*this, a, b);
  case AsmOperator::Shl:
    return arith::ShLIOp::create(*this, a, createCount());
  case AsmOperator::Shr:
    return arith::ShRSIOp::create(*this, a, createCount());
  case AsmOperator::Eq:
    return widen(compare(CmpIPredicate::eq, createDifference(), constant(0)));
  case AsmOperator::Ne:
    return widen(compare(CmpIPredicate::ne, createDifference(), constant(0)));
  case AsmOperator::Lt:
    return widen(compare(CmpIPredicate::slt, a, b));
  case AsmOperator::Le:
    return widen(compare(CmpIPredicate::sle, a, b));
  case AsmOperator::Gt:
    return widen(compare(CmpIPredicate::sgt, a, b));
  case AsmOperator::Ge:
    return widen(compare(CmpIPredicate::sge, a, b));
  }
  llvm_unreachable("unknown operator");
}

Value CodeBuilder::createDivision(AsmComputeOp op, Value lhs, Value rhs) {
  CheckOp::create(*this, compare(CmpIPredicate::ne, rhs, constant(0)),
                  "division by zero", ValueRange());
  // The least integer over -1 would trap. Like any other overflow, it wraps.
  Value isMinusOne = compare(CmpIPredicate::eq, rhs, constant(-1));
  Value divisor = arith::SelectOp::create(*this, isMinusOne, constant(1), rhs);
  if (op.getKind() == AsmOperator::Rem)
    return arith::RemSIOp::create(*this, lhs, divisor);
  Value negated = negate(lhs);
  return arith::DivSIOp::create(
      *this, arith::SelectOp::create(*this, isMinusOne, negated, lhs), divisor);
}

void CodeBuilder::translate(AsmIfJumpOp op) {
  Value condition = read(getAsmReads(op).front()).value;
  leaveIf(compare(op.getNegated() ? CmpIPredicate::eq : CmpIPredicate::ne,
                  condition, constant(0)),
          [&] { createJump(op.getTarget()); });
}

void CodeBuilder::translate(AsmJrallocOp op) {
  Value label = read(getAsmReads(op).front()).value;
  Value record = call(RuntimeFunction::AsmJralloc, {task, label});
  write(op.getDestinationAttr(), {record, constant(TPAL_ASM_RECORD)},
        TPAL_ASM_RECORD);
}

void CodeBuilder::translate(AsmForkOp op) {
  SmallVector<AsmRead, 2> reads = getAsmReads(op);
  Value record = read(reads[0]).value, label = read(reads[1]).value;
  save();
  call(RuntimeFunction::AsmFork, {task, record, label, createPlace()});
}

void CodeBuilder::translate(AsmJoinOp op) {
  Value record = read(getAsmReads(op).front()).value;
  save();
  LLVM::StoreOp::create(*this, createPlace(), function.getArgument(4));
  func::ReturnOp::create(*this, record);
}

void CodeBuilder::translate(AsmHaltOp) {
  save();
  func::ReturnOp::create(*this, constant(0));
}

func::FuncOp tpal::createAssemblyCode(AsmProgramOp program,
                                      const AssemblyTables &tables,
                                      RuntimeABI &runtime, bool isSerial) {
  Builder builder(program.getContext());
  Type pointer = runtime.getPointerType(), word = builder.getI64Type();
  AssemblyFlow flow(tables, isSerial);
  auto createFunction = [&](auto build) {
    func::FuncOp function = runtime.createFunction(
        program->getParentOfType<func::FuncOp>(), "assembly",
        builder.getFunctionType({pointer, pointer, pointer, word, pointer},
                                word));
    build(CodeBuilder(function, tables, flow, runtime, isSerial));
    return function;
  };
  auto pages =
      llvm::map_to_vector(flow.getPages(), [&](const AssemblyPage &page) {
        return createFunction([&](CodeBuilder code) { code.buildPage(page); });
      });
  if (pages.size() == 1)
    return pages.front();
  for (func::FuncOp page : pages)
    page->setAttr("passthrough", builder.getStrArrayAttr({"noinline"}));
  return createFunction([&](CodeBuilder code) { code.buildPageTurner(pages); });
}
