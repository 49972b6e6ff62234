add_executable(tpal-run tpal-run.cpp)
target_link_libraries(tpal-run PRIVATE TPALPipelines TPALTarget tpal_runtime)
target_compile_definitions(tpal-run PRIVATE
  TPAL_RUNNER_UTILS="$<TARGET_FILE:mlir_runner_utils>","$<TARGET_FILE:mlir_c_runner_utils>")
