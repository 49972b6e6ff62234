//===- Sites.cpp - Where each task came from ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Sites.h"

#include "Frame.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::tpal;

/// Returns the user's function, given a name such as `main.loop0.parallel`. The
/// suffixes are those that the passes and the Python front end add.
static StringRef getSourceFunction(StringRef thunk) {
  llvm::Regex added(R"(\.(loop[0-9]|par[0-9]|body|entry|kernel|thunk))"
                    R"([_0-9]*(\.|$))");
  SmallVector<StringRef> parts;
  return added.match(thunk, &parts)
             ? thunk.take_front(parts.front().begin() - thunk.begin())
             : thunk;
}

/// As above, unless `thunk`'s construct was inlined from a named function.
static StringRef getSourceFunction(func::FuncOp thunk) {
  Location loc = thunk.getLoc();
  while (auto call = dyn_cast<CallSiteLoc>(loc))
    loc = call.getCallee();
  auto named = dyn_cast<NameLoc>(loc);
  return getSourceFunction(named && loc != thunk.getLoc()
                               ? named.getName().getValue()
                               : thunk.getName());
}

LLVM::GlobalOp SiteLowering::getName(StringRef text, Location loc) {
  LLVM::GlobalOp &global = names[text];
  if (global)
    return global;
  OpBuilder builder(loc.getContext());
  StringAttr bytes = builder.getStringAttr(text.str() + '\0');
  global = LLVM::GlobalOp::create(
      builder, loc, LLVM::LLVMArrayType::get(builder.getI8Type(), bytes.size()),
      /*isConstant=*/true, LLVM::Linkage::Private, "tpal.name", bytes);
  symbols.insert(global, cast<ModuleOp>(symbols.getOp()).begin());
  return global;
}

LLVM::GlobalOp SiteLowering::createSite(func::FuncOp thunk, bool isLoop) {
  OpBuilder builder(thunk.getContext());
  Location loc = thunk.getLoc();
  Type pointer = builder.getType<LLVM::LLVMPointerType>();
  Type i32 = builder.getI32Type();
  auto type = LLVM::LLVMStructType::getLiteral(
      builder.getContext(), {pointer, pointer, pointer, i32, i32, i32});
  auto global = LLVM::GlobalOp::create(
      builder, loc, type, /*isConstant=*/true, LLVM::Linkage::Private,
      (thunk.getName() + ".site").str(), /*value=*/Attribute());
  symbols.insert(global, cast<ModuleOp>(symbols.getOp()).begin());

  builder.createBlock(&global.getInitializerRegion());
  auto createName = [&](StringRef text) -> Value {
    return LLVM::AddressOfOp::create(builder, loc, getName(text, loc));
  };
  auto createNumber = [&](unsigned number) -> Value {
    return LLVM::ConstantOp::create(builder, loc, i32, number);
  };
  auto place = loc->findInstanceOf<FileLineColRange>();
  Value body = func::ConstantOp::create(builder, loc, thunk.getFunctionType(),
                                        thunk.getName());
  Value fields[] = {createCast(builder, loc, body, pointer),
                    createName(getSourceFunction(thunk)),
                    createName(place ? place.getFilename().getValue() : ""),
                    createNumber(place ? place.getStartLine() : 0),
                    createNumber(place ? place.getStartColumn() : 0),
                    createNumber(isLoop)};
  Value site = LLVM::PoisonOp::create(builder, loc, type);
  for (auto [number, field] : llvm::enumerate(fields))
    site = LLVM::InsertValueOp::create(builder, loc, site, field,
                                       static_cast<int64_t>(number));
  LLVM::ReturnOp::create(builder, loc, site);
  return global;
}

Value SiteLowering::createAddress(OpBuilder &builder, Location loc,
                                  func::FuncOp thunk, func::FuncOp callee) {
  LLVM::GlobalOp &site = sites[thunk];
  if (!site)
    site = createSite(thunk, !callee.getOps<LoopOp>().empty());
  return LLVM::AddressOfOp::create(builder, loc, site);
}
