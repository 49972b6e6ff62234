add_subdirectory(compile)
add_subdirectory(profile)
add_subdirectory(run)
add_subdirectory(tune)

# A wheel has no use for it.
if(NOT SKBUILD)
  add_subdirectory(plugin)
endif()
