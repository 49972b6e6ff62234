add_tpal_tool(tpal-compile
  Linker.cpp
  Main.cpp
  tpal-compile.cpp

  LINK_LIBS
  TPALDriver
  )
target_compile_definitions(tpal-compile PRIVATE
  TPAL_RUNTIME_FILE="$<TARGET_SONAME_FILE_NAME:tpal_runtime>")
add_dependencies(tpal-compile tpal_runtime tpal_start)
