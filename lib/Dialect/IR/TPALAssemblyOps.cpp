//===- TPALAssemblyOps.cpp - The paper's assembly, as ops -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/IR/TPALAssemblyOps.h"

#include "mlir/IR/Builders.h"
#include "tpal/assembly.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tpal;

static ParseResult parseOperand(OpAsmParser &parser, Attribute &operand) {
  return parser.parseAttribute(operand);
}

static void printOperand(OpAsmPrinter &printer, Operation *,
                         Attribute operand) {
  printer.printAttributeWithoutType(operand);
}

SmallVector<AsmRead, 2> tpal::getAsmReads(Operation *instruction) {
  using Reads = SmallVector<AsmRead, 2>;
  return llvm::TypeSwitch<Operation *, Reads>(instruction)
      .Case([](AsmMoveOp op) -> Reads {
        return {{op.getSource(), TPAL_ASM_ANY_VALUE}};
      })
      .Case([](AsmComputeOp op) -> Reads {
        AsmKinds wanted =
            op.testsEquality() ? TPAL_ASM_ANY_VALUE : TPAL_ASM_INTEGER;
        return {{op.getLhs(), wanted}, {op.getRhs(), wanted}};
      })
      .Case([](AsmIfJumpOp op) -> Reads {
        return {{op.getCondition(), TPAL_ASM_ANY_VALUE},
                {op.getTarget(), TPAL_ASM_LABEL}};
      })
      .Case<AsmJrallocOp, AsmJumpOp>(
          [](auto op) -> Reads { return {{op.getTarget(), TPAL_ASM_LABEL}}; })
      .Case([](AsmForkOp op) -> Reads {
        return {{op.getRecord(), TPAL_ASM_RECORD},
                {op.getTarget(), TPAL_ASM_LABEL}};
      })
      .Case([](AsmJoinOp op) -> Reads {
        return {{op.getRecord(), TPAL_ASM_RECORD}};
      })
      .Default(Reads());
}

StringAttr tpal::getAsmDestination(Operation *instruction) {
  return llvm::TypeSwitch<Operation *, StringAttr>(instruction)
      .Case<AsmMoveOp, AsmComputeOp, AsmJrallocOp>(
          [](auto op) { return op.getDestinationAttr(); })
      .Default(StringAttr());
}

AsmKinds tpal::getLiteralKind(Attribute operand) {
  return isa<IntegerAttr>(operand) ? TPAL_ASM_INTEGER : TPAL_ASM_LABEL;
}

/// Calls `visit` with each label that `block` names, and the op that does.
static void
forEachLabel(AsmBlockOp block,
             function_ref<void(Operation *, FlatSymbolRefAttr)> visit) {
  for (FlatSymbolRefAttr label :
       {block.getHandlerAttr(), block.getCombinerAttr()})
    if (label)
      visit(block, label);
  for (Operation &instruction : *block.getBody())
    for (AsmRead read : getAsmReads(&instruction))
      if (auto label = dyn_cast<FlatSymbolRefAttr>(read.operand))
        visit(&instruction, label);
}

SetVector<AsmBlockOp> tpal::findNamedBlocks(ArrayRef<AsmBlockOp> roots,
                                            const SymbolTable &labels) {
  SetVector<AsmBlockOp> found(roots.begin(), roots.end());
  for (unsigned next = 0; next < found.size(); ++next)
    forEachLabel(found[next], [&](Operation *, FlatSymbolRefAttr label) {
      found.insert(labels.lookup<AsmBlockOp>(label.getAttr()));
    });
  return found;
}

//===----------------------------------------------------------------------===//
// AsmBlockOp
//===----------------------------------------------------------------------===//

/// Names reach the runtime as words, and come from `--set=NAME=VALUE`.
static LogicalResult verifyName(Operation *user, Attribute operand) {
  auto name = dyn_cast_if_present<StringAttr>(operand);
  if (name && (name.empty() || name.getValue().find_first_of(
                                   StringRef(" =\0", 3)) != StringRef::npos))
    return emitError(user->getLoc())
           << name << " cannot name a register or a label";
  return success();
}

static StringRef describeKind(AsmKinds kind) {
  if (kind == TPAL_ASM_INTEGER)
    return "an integer";
  return kind == TPAL_ASM_LABEL ? "a label" : "a join record";
}

static LogicalResult verifyInstruction(Operation *op) {
  if (!isa<AsmMoveOp, AsmComputeOp, AsmIfJumpOp, AsmJrallocOp, AsmForkOp,
           AsmJumpOp, AsmJoinOp, AsmHaltOp>(op))
    return op->emitOpError("is not an instruction of the assembly language");
  for (auto [operand, wanted] : getAsmReads(op)) {
    if (failed(verifyName(op, operand)))
      return failure();
    if (!isa<StringAttr>(operand) && !(getLiteralKind(operand) & wanted))
      return emitError(op->getLoc())
             << "this instruction needs " << describeKind(wanted) << ", not "
             << describeKind(getLiteralKind(operand));
  }
  return verifyName(op, getAsmDestination(op));
}

LogicalResult AsmBlockOp::verify() {
  if (failed(verifyName(*this, getSymNameAttr())))
    return failure();
  ArrayAttr sources = getSourcesAttr(), destinations = getDestinationsAttr();
  if (!getPolicy() && !sources && !destinations && !getCombiner())
    return success();
  if (!getPolicy() || !sources || !destinations || !getCombiner() ||
      sources.size() != destinations.size())
    return emitOpError("needs a policy, as many sources as destinations, and "
                       "a combiner for its jtppt");
  if (getHandler())
    return emitOpError("cannot have both a prppt and a jtppt");
  DenseSet<Attribute> written;
  for (auto [source, destination] : llvm::zip_equal(sources, destinations)) {
    if (failed(verifyName(*this, source)) ||
        failed(verifyName(*this, destination)))
      return failure();
    if (!written.insert(destination).second)
      return mlir::emitError(getLoc())
             << "the register map writes '"
             << cast<StringAttr>(destination).getValue() << "' twice";
  }
  return success();
}

//===----------------------------------------------------------------------===//
// AsmProgramOp
//===----------------------------------------------------------------------===//

/// The runtime checks this too, but only if a beat happens to lead to the fork.
/// Blocks that cannot run are exempt, as they are once annotations are erased.
static LogicalResult verifyJoinTargets(AsmBlockOp entry,
                                       const SymbolTable &labels) {
  SetVector<AsmBlockOp> live = findNamedBlocks(entry, labels);
  if (llvm::all_of(live, [](AsmBlockOp block) {
        return block.getOps<AsmForkOp>().empty();
      }))
    return success();
  for (AsmBlockOp block : live) {
    for (auto allocation : block.getOps<AsmJrallocOp>()) {
      auto label = dyn_cast<FlatSymbolRefAttr>(allocation.getTarget());
      auto target =
          label ? labels.lookup<AsmBlockOp>(label.getAttr()) : nullptr;
      if (!target || target.getCombiner())
        continue;
      InFlightDiagnostic error =
          emitError(allocation.getLoc())
          << "the block '" << label.getValue()
          << "' needs a jtppt annotation, to say how tasks join there";
      error.attachNote(target.getLoc()) << "the block is here";
      return error;
    }
  }
  return success();
}

LogicalResult AsmProgramOp::verifyRegions() {
  for (Operation &op : *getBody())
    if (!isa<AsmBlockOp>(op))
      return op.emitOpError("is not a block of the assembly language");
  auto blocks = llvm::to_vector(getOps<AsmBlockOp>());
  if (blocks.empty())
    return mlir::emitError(getLoc(), "the program has no blocks");
  if (blocks.size() > TPAL_ASM_MAX_LABEL)
    return mlir::emitError(getLoc())
           << "the program has more than " << TPAL_ASM_MAX_LABEL << " blocks";

  mlir::SymbolTable labels(*this);
  bool isValid = true;
  for (AsmBlockOp block : blocks) {
    for (Operation &instruction : *block.getBody())
      if (failed(verifyInstruction(&instruction)))
        return failure();
    forEachLabel(block, [&](Operation *user, FlatSymbolRefAttr label) {
      if (labels.lookup(label.getAttr()))
        return;
      mlir::emitError(user->getLoc())
          << "no block has the label '" << label.getValue() << "'";
      isValid = false;
    });
  }
  return isValid ? verifyJoinTargets(blocks.front(), labels) : failure();
}

#include "TPAL/Dialect/IR/TPALAssemblyEnums.cpp.inc"

#define GET_OP_CLASSES
#include "TPAL/Dialect/IR/TPALAssemblyOps.cpp.inc"
