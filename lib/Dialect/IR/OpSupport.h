//===- OpSupport.h - What the files of ops share ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_DIALECT_IR_OPSUPPORT_H
#define TPAL_LIB_DIALECT_IR_OPSUPPORT_H

#include "TPAL/Dialect/IR/TPALOps.h"

namespace mlir::tpal {

/// Parses a region, or the name of the one op that it applies to two elements.
ParseResult parseCombiner(OpAsmParser &parser, Region &combiner,
                          Type memrefType);
void printCombiner(OpAsmPrinter &printer, Operation *op, Region &combiner,
                   Type memrefType);

/// Parses the types of memrefs, which give those of their elements too.
ParseResult parseOutputTypes(OpAsmParser &parser,
                             SmallVectorImpl<Type> &outputs,
                             SmallVectorImpl<Type> &values);
void printOutputTypes(OpAsmPrinter &printer, Operation *op, TypeRange outputs,
                      TypeRange values);

/// Checks that `symbol`, which serves `user` as its `role`, is a function from
/// `inputs` to `results`.
LogicalResult verifyFunctionUse(Operation *user, SymbolTableCollection &symbols,
                                StringRef role, FlatSymbolRefAttr symbol,
                                TypeRange inputs, TypeRange results);

} // namespace mlir::tpal

#endif // TPAL_LIB_DIALECT_IR_OPSUPPORT_H
