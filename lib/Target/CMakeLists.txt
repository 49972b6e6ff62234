add_subdirectory(CodeGen)
add_subdirectory(Rollforward)
