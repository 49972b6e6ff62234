# Enables C++, with the kind of compiler that built MLIR.
#
# MLIR identifies a trait or an interface by its type's name, as the compiler
# spells it, and GCC and Clang spell some differently. With the wrong one,
# everything links, and then upstream's ops seem to have no traits.

get_target_property(mlir_library MLIR LOCATION)
file(STRINGS ${mlir_library} spelling REGEX "DesiredTypeName = " LIMIT_COUNT 1)
if(spelling MATCHES "with DesiredTypeName")
  set(mlir_compiler GNU)
  set(compiler_names g++)
elseif(spelling)
  set(mlir_compiler Clang)
  set(compiler_names clang++-${LLVM_VERSION_MAJOR} clang++)
endif()

# Under pip CXX is always set, by default to the compiler that built Python.
if(mlir_compiler AND NOT CMAKE_CXX_COMPILER AND ("$ENV{CXX}" STREQUAL ""
   OR (SKBUILD AND mlir_compiler STREQUAL Clang AND NOT "$ENV{CXX}" MATCHES clang)))
  find_program(TPAL_MATCHING_COMPILER NAMES ${compiler_names}
    PATHS ${LLVM_TOOLS_BINARY_DIR})
  if(TPAL_MATCHING_COMPILER)
    set(CMAKE_CXX_COMPILER ${TPAL_MATCHING_COMPILER})
  endif()
endif()
enable_language(CXX)

if(mlir_compiler AND NOT CMAKE_CXX_COMPILER_ID STREQUAL mlir_compiler)
  list(GET compiler_names 0 name)
  message(FATAL_ERROR
    "${mlir_library} was built with ${mlir_compiler}, and so must TPAL be, but "
    "${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID}. Install ${name} (on "
    "Debian, the package clang-${LLVM_VERSION_MAJOR}), set CXX=${name}, and "
    "use a new build directory.")
endif()
