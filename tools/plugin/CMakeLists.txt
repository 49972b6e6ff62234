add_library(TPALPlugin MODULE Plugin.cpp)
target_link_libraries(TPALPlugin PRIVATE TPALPipelines)
target_compile_definitions(TPALPlugin PRIVATE TPAL_VERSION="${PROJECT_VERSION}")
set_target_properties(TPALPlugin PROPERTIES PREFIX "")
install(TARGETS TPALPlugin EXPORT TPALTargets
  DESTINATION ${CMAKE_INSTALL_LIBDIR})
