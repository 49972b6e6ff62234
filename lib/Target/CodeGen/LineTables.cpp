//===- LineTables.cpp - Source lines for debuggers ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Translation keeps a location only within a scope, takes the file from that
// scope, and merges fused locations into line 0. Upstream's pass for this names
// a file's directory as the compilation directory and leaves ops without lines.
// Here each op gets one line, in a scope of the right file, under the calls
// that it was inlined through.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Target/CodeGen/LineTables.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::LLVM;

/// Returns the first place in `loc` that has a line; for a call, the callee's.
static FileLineColRange findPlace(Location loc) {
  FileLineColRange found;
  loc->walk([&](Location part) {
    auto place = dyn_cast<FileLineColRange>(part);
    if (!place || place.getStartLine() == 0)
      return WalkResult::advance();
    found = place;
    return WalkResult::interrupt();
  });
  return found;
}

static FileLineColRange findPlaceWithin(Operation *root) {
  FileLineColRange found;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    found = findPlace(op->getLoc());
    return found ? WalkResult::interrupt() : WalkResult::advance();
  });
  return found;
}

namespace {
class LineTableBuilder {
public:
  explicit LineTableBuilder(FileLineColRange start);

  void describe(LLVMFuncOp function, FileLineColRange place);

private:
  DIFileAttr getFile(FileLineColRange place) const {
    return DIFileAttr::get(context, place.getFilename(), directory);
  }
  DistinctAttr createId() const {
    return DistinctAttr::create(UnitAttr::get(context));
  }
  DISubprogramAttr createSubprogram(StringAttr name, FileLineColRange place,
                                    bool isLocal) const;
  DISubprogramAttr getInlinedSubprogram(Location callee);
  LocationAttr putInScope(Location loc, DISubprogramAttr subprogram);

  MLIRContext *context;
  StringAttr directory;
  DICompileUnitAttr unit;
  DenseMap<std::pair<StringAttr, StringAttr>, DISubprogramAttr> inlined;
};
} // namespace

LineTableBuilder::LineTableBuilder(FileLineColRange start)
    : context(start.getContext()) {
  SmallString<128> current;
  if (llvm::sys::fs::current_path(current))
    current.clear();
  directory = StringAttr::get(context, current);
  unit = DICompileUnitAttr::get(
      createId(), llvm::dwarf::DW_LANG_C, getFile(start),
      StringAttr::get(context, "TPAL"), /*isOptimized=*/true,
      DIEmissionKind::Full, DINameTableKind::None);
}

DISubprogramAttr LineTableBuilder::createSubprogram(StringAttr name,
                                                    FileLineColRange place,
                                                    bool isLocal) const {
  auto flags = DISubprogramFlags::Definition | DISubprogramFlags::Optimized;
  if (isLocal)
    flags = flags | DISubprogramFlags::LocalToUnit;
  DIFileAttr file = getFile(place);
  return DISubprogramAttr::get(
      context, createId(), unit, file, name, /*linkageName=*/{}, file,
      place.getStartLine(), place.getStartLine(), flags,
      DISubroutineTypeAttr::get(context, /*types=*/{}), /*retainedNodes=*/{},
      /*annotations=*/{});
}

/// MLIR's inliner does not record the callee's name, but a front end may.
DISubprogramAttr LineTableBuilder::getInlinedSubprogram(Location callee) {
  auto named = dyn_cast<NameLoc>(callee);
  StringAttr name =
      named ? named.getName() : StringAttr::get(context, "inlined");
  FileLineColRange place = findPlace(callee);
  DISubprogramAttr &subprogram = inlined[{name, place.getFilename()}];
  if (!subprogram)
    subprogram = createSubprogram(name, place, /*isLocal=*/true);
  return subprogram;
}

/// Returns null if `loc` has no line.
LocationAttr LineTableBuilder::putInScope(Location loc,
                                          DISubprogramAttr subprogram) {
  if (auto call = dyn_cast<CallSiteLoc>(loc)) {
    Location callee = call.getCallee();
    // Translation wants a chain of calls to nest on the caller's side.
    if (auto inner = dyn_cast<CallSiteLoc>(callee))
      return putInScope(CallSiteLoc::get(inner.getCallee(),
                                         CallSiteLoc::get(inner.getCaller(),
                                                          call.getCaller())),
                        subprogram);
    LocationAttr caller = putInScope(call.getCaller(), subprogram);
    if (!findPlace(callee))
      return caller;
    if (caller)
      return CallSiteLoc::get(putInScope(callee, getInlinedSubprogram(callee)),
                              caller);
  }

  FileLineColRange place = findPlace(loc);
  if (!place)
    return {};
  DIScopeAttr scope = subprogram;
  if (DIFileAttr file = getFile(place); file != subprogram.getFile())
    scope = DILexicalBlockFileAttr::get(scope, file, /*discriminator=*/0);
  Location point = FileLineColLoc::get(
      place.getFilename(), place.getStartLine(), place.getStartColumn());
  return FusedLoc::get(context, {point}, scope);
}

void LineTableBuilder::describe(LLVMFuncOp function, FileLineColRange place) {
  DISubprogramAttr subprogram =
      createSubprogram(function.getSymNameAttr(), place,
                       function.getLinkage() == Linkage::Internal);
  Location previous = putInScope(place, subprogram);
  function->setLoc(previous);
  function.getBody().walk([&](Operation *op) {
    // These describe variables of a scope that is being replaced.
    if (isa<DbgDeclareOp, DbgLabelOp, DbgValueOp>(op))
      return op->erase();
    // An op that has lost its line is charged to the one before it.
    if (LocationAttr scoped = putInScope(op->getLoc(), subprogram))
      previous = scoped;
    op->setLoc(previous);
  });
  for (Block &block : function.getBody())
    for (BlockArgument argument : block.getArguments())
      argument.setLoc(block.front().getLoc());
}

void mlir::tpal::addLineTables(ModuleOp module) {
  FileLineColRange start = findPlaceWithin(module);
  if (!start)
    return;
  LineTableBuilder builder(start);

  // The copies that the pipeline makes of a function are private, and must not
  // share its scope.
  SmallVector<LLVMFuncOp> functions;
  for (bool isPublic : {true, false})
    for (auto function : module.getOps<LLVMFuncOp>())
      if (function.isPublic() == isPublic)
        functions.push_back(function);
  DenseSet<DISubprogramAttr> taken;
  for (LLVMFuncOp function : functions) {
    auto own =
        function.getLoc()->findInstanceOf<FusedLocWith<DISubprogramAttr>>();
    if (function.isExternal() ||
        (own && taken.insert(own.getMetadata()).second))
      continue;
    if (FileLineColRange place = findPlaceWithin(function))
      builder.describe(function, place);
  }
}

void mlir::tpal::removeLineTables(ModuleOp module) {
  auto pm = PassManager::on<LLVMFuncOp>(module.getContext());
  pm.addPass(createStripDebugInfoPass());
  // Declarations keep their places, for errors in linking.
  for (auto function : module.getOps<LLVMFuncOp>())
    if (!function.isExternal())
      (void)pm.run(function);
}
