//===- InitAll.h - Registration for tools -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_INITALL_H
#define TPAL_INITALL_H

namespace mlir {
class DialectRegistry;

namespace tpal {

/// These register TPAL's own, for a tool that has upstream's already.
void registerTPALDialect(DialectRegistry &registry);
void registerTPALPasses();

/// Registers the tpal dialect, and all of upstream's with their extensions.
void registerAllDialects(DialectRegistry &registry);

/// Registers TPAL's passes and pipelines, and all of upstream's.
void registerAllPasses();

} // namespace tpal
} // namespace mlir

#endif // TPAL_INITALL_H
