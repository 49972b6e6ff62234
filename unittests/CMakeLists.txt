find_package(GTest)
if(NOT GTest_FOUND)
  message(WARNING "GoogleTest was not found, so the runtime's unit tests will fail.")
  add_custom_target(tpal-runtime-tests)
  return()
endif()

add_executable(tpal-runtime-tests EXCLUDE_FROM_ALL
  DequeTest.cpp
  DescriptorTest.cpp
  MachineTest.cpp
  MarkChainTest.cpp
  SchedulerTest.cpp
  )
target_include_directories(tpal-runtime-tests PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(tpal-runtime-tests PRIVATE
  TPALRuntimeObjects TPALWarnings GTest::gtest_main)
