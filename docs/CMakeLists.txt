# The reference pages are generated from the .td files. They are checked in, so
# that they can be read without a build; a test keeps them current.
set(definitions ${PROJECT_SOURCE_DIR}/include/TPAL)
tpal_tablegen(${definitions}/Dialect.td dialect.md -gen-dialect-doc)
tpal_tablegen(${definitions}/Passes.td passes.md -gen-pass-doc)
add_custom_target(TPALDocs DEPENDS ${TABLEGEN_OUTPUT})

add_custom_target(update-docs
  COMMAND ${CMAKE_COMMAND} -E copy dialect.md passes.md ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS TPALDocs
  )
