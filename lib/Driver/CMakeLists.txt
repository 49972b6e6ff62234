add_subdirectory(Reader)

add_tpal_library(TPALDriver
  Program.cpp
  ScratchFile.cpp
  Tool.cpp

  LINK_LIBS
  TPALPipelines
  TPALReader
  TPALCodeGen
  )
list(TRANSFORM TPAL_RUNNER_UTILS REPLACE ".+" "\"$<TARGET_FILE:\\0>\""
  OUTPUT_VARIABLE runner_utils)
list(JOIN runner_utils "," runner_utils)
set_property(SOURCE Tool.cpp PROPERTY COMPILE_DEFINITIONS
  TPAL_BINDIR_TO_LIBDIR="${TPAL_BINDIR_TO_LIBDIR}"
  TPAL_RUNNER_UTILS=${runner_utils}
  TPAL_VERSION="${PROJECT_VERSION}"
  )

add_library(tpal_start STATIC StackOverflow.cpp Start.cpp)
target_include_directories(tpal_start PRIVATE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/runtime)
target_compile_options(tpal_start PRIVATE -fno-exceptions)
target_link_libraries(tpal_start PUBLIC tpal_runtime PRIVATE TPALWarnings)
install(TARGETS tpal_start)
