add_subdirectory(Model)

add_executable(tpal-jit-cycles EXCLUDE_FROM_ALL JITCycles.cpp)
target_include_directories(tpal-jit-cycles PRIVATE
  ${PROJECT_SOURCE_DIR}/test/Guest/Inputs)
target_link_libraries(tpal-jit-cycles PRIVATE TPALDriver tpal_runtime)

add_custom_target(TPALUnitTests DEPENDS tpal-jit-cycles tpal-model-check)

find_package(GTest)
if(NOT GTest_FOUND)
  message(WARNING "GoogleTest was not found, so the runtime's unit tests will fail.")
  return()
endif()

add_executable(tpal-guard-tests EXCLUDE_FROM_ALL GuardTest.cpp)
target_link_libraries(tpal-guard-tests PRIVATE TPALReader GTest::gtest_main)
add_dependencies(TPALUnitTests tpal-guard-tests)

function(add_runtime_tests name runtime)
  add_executable(${name} EXCLUDE_FROM_ALL
    CpusTest.cpp
    DequeTest.cpp
    DescriptorTest.cpp
    HeapTest.cpp
    MarkChainTest.cpp
    SchedulerTest.cpp
    TeamTest.cpp
    WorkBoundTest.cpp
    )
  target_link_libraries(${name} PRIVATE ${runtime} TPALWarnings GTest::gtest_main)
  # For DescriptorTest.cpp.
  target_link_options(${name} PRIVATE LINKER:--wrap=_ZnwmSt11align_val_t)
  add_dependencies(TPALUnitTests ${name})
endfunction()

add_runtime_tests(tpal-runtime-tests TPALRuntimeObjects)

# Builds the runtime and its tests again, with the flags that follow `kind`. A unity
# build is quick, and gives a host that links the archive its constructors too.
function(add_sanitized_runtime kind)
  get_target_property(sources TPALRuntimeObjects SOURCES)
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/runtime/ REGEX "^[^/]")
  set(name tpal_runtime_${kind})
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${name} PUBLIC
    ${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR}/runtime/platform/linux)
  target_compile_options(${name} PRIVATE -O1 -fno-exceptions PUBLIC -g1 ${ARGN})
  target_link_options(${name} PUBLIC ${ARGN})
  target_link_libraries(${name}
    PUBLIC TPALRuntimeHeaders Threads::Threads ${CMAKE_DL_LIBS})

  add_runtime_tests(tpal-runtime-tests-${kind} ${name})
  target_compile_options(tpal-runtime-tests-${kind} PRIVATE -O0)
  set_target_properties(${name} tpal-runtime-tests-${kind} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
endfunction()

add_sanitized_runtime(thread -fsanitize=thread)
add_sanitized_runtime(address -fsanitize=address,undefined -fno-sanitize-recover=all)
