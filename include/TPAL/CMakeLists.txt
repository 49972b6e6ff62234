foreach(directory Dialect/Transforms Conversion/LinalgToTPAL Conversion/TPALToLLVM)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${directory})
endforeach()

tpal_tablegen(Dialect/TPALOps.td Dialect/TPALDialect.h.inc -gen-dialect-decls)
tpal_tablegen(Dialect/TPALOps.td Dialect/TPALDialect.cpp.inc -gen-dialect-defs)
tpal_tablegen(Dialect/TPALOps.td Dialect/TPALEnums.h.inc -gen-enum-decls)
tpal_tablegen(Dialect/TPALOps.td Dialect/TPALEnums.cpp.inc -gen-enum-defs)
tpal_tablegen(Dialect/TPALOps.td Dialect/TPALAttrs.h.inc -gen-attrdef-decls)
tpal_tablegen(Dialect/TPALOps.td Dialect/TPALAttrs.cpp.inc -gen-attrdef-defs)
tpal_tablegen(Dialect/TPALOps.td Dialect/TPALTypes.h.inc -gen-typedef-decls)
tpal_tablegen(Dialect/TPALOps.td Dialect/TPALTypes.cpp.inc -gen-typedef-defs)
tpal_tablegen(Dialect/TPALOps.td Dialect/TPALOps.h.inc -gen-op-decls)
tpal_tablegen(Dialect/TPALOps.td Dialect/TPALOps.cpp.inc -gen-op-defs)

tpal_tablegen(Dialect/Transforms/Passes.td Dialect/Transforms/Passes.h.inc
  -gen-pass-decls -name TPALTransforms)
tpal_tablegen(Conversion/LinalgToTPAL/Passes.td
  Conversion/LinalgToTPAL/Passes.h.inc -gen-pass-decls -name LinalgToTPAL)
tpal_tablegen(Conversion/TPALToLLVM/Passes.td
  Conversion/TPALToLLVM/Passes.h.inc -gen-pass-decls -name TPALToLLVM)

add_custom_target(TPALIncGen DEPENDS ${TABLEGEN_OUTPUT})
