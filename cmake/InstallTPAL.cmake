# Installs the runtime, and what CMake and pkg-config need to find it. Tools
# install themselves; see add_tpal_tool.
include(CMakePackageConfigHelpers)

set(runtime_headers ${PROJECT_SOURCE_DIR}/runtime/include/tpal)
set_property(DIRECTORY APPEND PROPERTY
  CMAKE_CONFIGURE_DEPENDS ${runtime_headers}/abi.h)
file(STRINGS ${runtime_headers}/abi.h abi_version
  REGEX "^#define TPAL_ABI_VERSION ")
string(REGEX MATCH "[0-9]+" abi_version "${abi_version}")
set_target_properties(tpal_runtime PROPERTIES SOVERSION ${abi_version})
install(TARGETS tpal_runtime tpal_simulator)
install(DIRECTORY ${runtime_headers} TYPE INCLUDE)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/TPAL)
set(generated ${PROJECT_BINARY_DIR}/package)
configure_package_config_file(cmake/TPALConfig.cmake.in
  ${generated}/TPALConfig.cmake
  INSTALL_DESTINATION ${package_dir}
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR
  )
write_basic_package_version_file(${generated}/TPALConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(EXPORT TPALTargets NAMESPACE TPAL:: DESTINATION ${package_dir})
install(FILES
  ${generated}/TPALConfig.cmake
  ${generated}/TPALConfigVersion.cmake
  cmake/TPALKernels.cmake
  DESTINATION ${package_dir}
  )

foreach(dir BINDIR INCLUDEDIR)
  file(RELATIVE_PATH libdir_to_${dir}
    ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_${dir}})
endforeach()
configure_file(cmake/tpal.pc.in ${generated}/tpal.pc @ONLY)
install(FILES ${generated}/tpal.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
