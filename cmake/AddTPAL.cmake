include(GNUInstallDirs)
include(TableGen)
include(AddLLVM)
include(AddMLIR)

# The warnings that all of our own code is held to.
add_library(TPALWarnings INTERFACE)
target_compile_options(TPALWarnings INTERFACE -Wall -Wextra -Wno-unused-parameter)

# What it takes to compile against TPAL's headers and the shared MLIR and LLVM.
add_library(TPALHeaders INTERFACE)
target_include_directories(TPALHeaders INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(TPALHeaders SYSTEM INTERFACE
  ${PROJECT_BINARY_DIR}/include ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
target_compile_options(TPALHeaders INTERFACE
  $<$<NOT:$<BOOL:$<TARGET_PROPERTY:TPAL_USES_EXCEPTIONS>>>:-fno-exceptions>
  $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
target_link_libraries(TPALHeaders INTERFACE TPALWarnings MLIR LLVM)

# Runs mlir-tblgen on `source` to make `output`; further arguments are its flags.
function(tpal_tablegen source output)
  set(LLVM_TARGET_DEFINITIONS ${source})
  tablegen(MLIR ${output} ${ARGN}
    EXTRA_INCLUDES ${PROJECT_SOURCE_DIR}/include ${MLIR_INCLUDE_DIRS})
  set(TABLEGEN_OUTPUT ${TABLEGEN_OUTPUT} PARENT_SCOPE)
endfunction()

function(add_tpal_library name)
  cmake_parse_arguments(ARG "" "" "LINK_LIBS" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC ${ARG_LINK_LIBS} TPALHeaders)
  add_dependencies(${name} TPALIncGen)
endfunction()

# The libraries of MLIR whose functions programs call without naming them.
set(TPAL_RUNNER_UTILS mlir_runner_utils mlir_c_runner_utils mlir_float16_utils)

# Installed files find each other by relative paths, so that the tree can move.
file(RELATIVE_PATH TPAL_BINDIR_TO_LIBDIR
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

# A command-line tool, which is installed and is TPAL::<name> in the package.
function(add_tpal_tool name)
  cmake_parse_arguments(ARG "" "" "LINK_LIBS" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ${ARG_LINK_LIBS})
  set_target_properties(${name} PROPERTIES
    INSTALL_RPATH "$ORIGIN/${TPAL_BINDIR_TO_LIBDIR}"
    INSTALL_RPATH_USE_LINK_PATH ON
    )
  install(TARGETS ${name} EXPORT TPALTargets)
endfunction()
