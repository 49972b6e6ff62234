foreach(directory Dialect/IR Dialect/Transforms Conversion/LinalgToTPAL
    Conversion/TPALToLLVM)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${directory})
endforeach()

tpal_tablegen(Dialect/IR/TPALOps.td Dialect/IR/TPALDialect.h.inc -gen-dialect-decls)
tpal_tablegen(Dialect/IR/TPALOps.td Dialect/IR/TPALDialect.cpp.inc -gen-dialect-defs)
tpal_tablegen(Dialect/IR/TPALOps.td Dialect/IR/TPALEnums.h.inc -gen-enum-decls)
tpal_tablegen(Dialect/IR/TPALOps.td Dialect/IR/TPALEnums.cpp.inc -gen-enum-defs)
tpal_tablegen(Dialect/IR/TPALOps.td Dialect/IR/TPALAttrs.h.inc -gen-attrdef-decls)
tpal_tablegen(Dialect/IR/TPALOps.td Dialect/IR/TPALAttrs.cpp.inc -gen-attrdef-defs)
tpal_tablegen(Dialect/IR/TPALOps.td Dialect/IR/TPALTypes.h.inc -gen-typedef-decls)
tpal_tablegen(Dialect/IR/TPALOps.td Dialect/IR/TPALTypes.cpp.inc -gen-typedef-defs)
tpal_tablegen(Dialect/IR/TPALOps.td Dialect/IR/TPALOps.h.inc -gen-op-decls)
tpal_tablegen(Dialect/IR/TPALOps.td Dialect/IR/TPALOps.cpp.inc -gen-op-defs)

tpal_tablegen(Dialect/Transforms/Passes.td Dialect/Transforms/Passes.h.inc
  -gen-pass-decls -name TPALDialectTransforms)
tpal_tablegen(Conversion/LinalgToTPAL/Passes.td
  Conversion/LinalgToTPAL/Passes.h.inc -gen-pass-decls -name LinalgToTPAL)
tpal_tablegen(Conversion/TPALToLLVM/Passes.td
  Conversion/TPALToLLVM/Passes.h.inc -gen-pass-decls -name TPALToLLVM)

add_custom_target(TPALIncGen DEPENDS ${TABLEGEN_OUTPUT})
