find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
  OUTPUT_VARIABLE pybind11_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(pybind11 3 REQUIRED CONFIG HINTS ${pybind11_hint})

# Adds the extension module tpal.<name>.
function(add_tpal_python_module name)
  cmake_parse_arguments(ARG "" "" "LINK_LIBS" ${ARGN})
  pybind11_add_module(${name} NO_EXTRAS ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ${ARG_LINK_LIBS} TPALWarnings)
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python/tpal
    TPAL_USES_EXCEPTIONS ON
    )
endfunction()

add_tpal_python_module(_compiler
  lib/CompilerModule.cpp
  lib/compile/Bindings.cpp
  lib/compile/Buffers.cpp
  lib/compile/Compile.cpp
  lib/compile/Link.cpp
  lib/compile/Recursion.cpp
  lib/compile/Signature.cpp
  lib/ir/Bindings.cpp
  lib/ir/Context.cpp
  lib/ir/Module.cpp
  lib/ir/Operations.cpp
  lib/ir/TypeBindings.cpp

  LINK_LIBS
  TPALPipelines
  TPALReader
  TPALCodeGen
  )

add_tpal_python_module(_runtime
  lib/RuntimeModule.cpp
  lib/call/Callable.cpp
  lib/call/Code.cpp
  lib/call/Dispatcher.cpp
  lib/call/Entry.cpp
  lib/call/Guard.cpp
  lib/call/Interrupt.cpp
  lib/call/Memory.cpp
  lib/call/Processor.cpp
  lib/call/Random.cpp
  lib/call/Runtime.cpp
  lib/call/Slot.cpp
  lib/call/Sorting.cpp
  lib/call/Stack.cpp

  LINK_LIBS
  tpal_runtime
  Python::NumPy
  ${CMAKE_DL_LIBS}
  )
target_compile_definitions(_runtime PRIVATE
  TPAL_RUNNER_UTILS="$<TARGET_FILE:mlir_c_runner_utils>","$<TARGET_FILE:mlir_runner_utils>")
add_dependencies(_runtime tpal_simulator)
