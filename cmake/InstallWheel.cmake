# What a wheel holds beside the usual tree, whose prefix is the package `tpal`.
if(NOT SKBUILD)
  return()
endif()

set_target_properties(_compiler _runtime PROPERTIES
  INSTALL_RPATH "$ORIGIN/${CMAKE_INSTALL_LIBDIR}"
  INSTALL_RPATH_USE_LINK_PATH ON
  )
install(TARGETS _compiler _runtime DESTINATION .)
install(FILES python/_tpal_tools.py DESTINATION ${SKBUILD_PLATLIB_DIR})

# auditwheel copies in the libraries that are linked. These are opened by name.
option(TPAL_BUNDLE_RUNNER_UTILS "Put MLIR's runner utilities in the wheel" OFF)
if(TPAL_BUNDLE_RUNNER_UTILS)
  foreach(library IN LISTS TPAL_RUNNER_UTILS ITEMS mlir_apfloat_wrappers)
    install(PROGRAMS $<TARGET_FILE:${library}> TYPE LIB)
  endforeach()
endif()
