find_path(TPAL_RELACY_DIR relacy/context.hpp DOC "Where Relacy's headers are")
if(NOT TPAL_RELACY_DIR)
  message(WARNING "Relacy was not found, so the model checks will fail.")
  add_custom_target(tpal-model-check)
  return()
endif()

add_executable(tpal-model-check EXCLUDE_FROM_ALL
  Checker.cpp
  DequeChecks.cpp
  DeskChecks.cpp
  FlagChecks.cpp
  GateChecks.cpp
  WatchChecks.cpp
  WorkerChecks.cpp
  ${TPAL_SCHEDULER_SOURCES}
  )
target_include_directories(tpal-model-check PRIVATE . ${PROJECT_SOURCE_DIR}/runtime)
target_include_directories(tpal-model-check SYSTEM PRIVATE ${TPAL_RELACY_DIR})
# Relacy replaces only the plain `operator delete`.
target_compile_options(tpal-model-check PRIVATE -O1 -fno-sized-deallocation)
target_link_libraries(tpal-model-check PRIVATE TPALRuntimeHeaders TPALWarnings)
