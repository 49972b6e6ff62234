//===- TPALAssemblyEnums.td - Assembly's operators ---------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_IR_TPALASSEMBLYENUMS_TD
#define TPAL_DIALECT_IR_TPALASSEMBLYENUMS_TD

include "mlir/IR/EnumAttr.td"

def TPAL_AsmOperator : I32EnumAttr<"AsmOperator", "operator of the assembly", [
    I32EnumAttrCase<"Add", 0, "add">,
    I32EnumAttrCase<"Sub", 1, "sub">,
    I32EnumAttrCase<"Mul", 2, "mul">,
    I32EnumAttrCase<"Div", 3, "div">,
    I32EnumAttrCase<"Rem", 4, "rem">,
    I32EnumAttrCase<"And", 5, "and">,
    I32EnumAttrCase<"Or", 6, "or">,
    I32EnumAttrCase<"Xor", 7, "xor">,
    I32EnumAttrCase<"Shl", 8, "shl">,
    I32EnumAttrCase<"Shr", 9, "shr">,
    I32EnumAttrCase<"Eq", 10, "eq">,
    I32EnumAttrCase<"Ne", 11, "ne">,
    I32EnumAttrCase<"Lt", 12, "lt">,
    I32EnumAttrCase<"Le", 13, "le">,
    I32EnumAttrCase<"Gt", 14, "gt">,
    I32EnumAttrCase<"Ge", 15, "ge">]> {
  let cppNamespace = "::mlir::tpal";
}

#endif // TPAL_DIALECT_IR_TPALASSEMBLYENUMS_TD
