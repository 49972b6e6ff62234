add_tpal_library(TPALDialect
  TPALDialect.cpp
  TPALOps.cpp
  )

add_subdirectory(Analysis)
add_subdirectory(Transforms)
