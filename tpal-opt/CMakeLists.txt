add_executable(tpal-opt tpal-opt.cpp)
target_link_libraries(tpal-opt PRIVATE TPALPipelines)
