add_subdirectory(unit)

find_program(TPAL_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR}
  DOC "LLVM's test runner")

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_custom_target(check-tpal
  COMMAND ${TPAL_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS tpal-compile tpal-opt tpal-profile tpal-run tpal-tune TPALPlugin
    TPALUnitTests TPALDocs
  USES_TERMINAL
  )

add_custom_target(soak-tpal
  COMMAND ${TPAL_LIT} -av --param=soak ${CMAKE_CURRENT_BINARY_DIR}/Soak
  DEPENDS tpal-compile TPALUnitTests
  USES_TERMINAL
  )
