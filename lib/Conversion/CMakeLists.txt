add_subdirectory(Assembly)
add_subdirectory(LinalgToSCF)
add_subdirectory(TPALToLLVM)
