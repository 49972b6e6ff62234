cmake_minimum_required(VERSION 3.20)

set_property(DIRECTORY PROPERTY CMAKE_CONFIGURE_DEPENDS python/tpal/_version.py)
file(STRINGS python/tpal/_version.py version REGEX "^__version__")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(tpal VERSION ${version} LANGUAGES C)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(TPAL_ENABLE_PYTHON "Build the Python package's extension modules" OFF)

include(cmake/RequireMLIR.cmake)
include(cmake/ChooseCompiler.cmake)
find_package(Threads REQUIRED)

list(APPEND CMAKE_MODULE_PATH
  ${PROJECT_SOURCE_DIR}/cmake ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(AddTPAL)

add_subdirectory(include/TPAL)
add_subdirectory(runtime)
add_subdirectory(lib)
add_subdirectory(tpal-opt)
add_subdirectory(tools)
if(TPAL_ENABLE_PYTHON)
  add_subdirectory(python)
endif()
include(InstallTPAL)
include(InstallWheel)

# A wheel has no use for these.
if(NOT SKBUILD)
  add_subdirectory(docs)
  add_subdirectory(test)
endif()
