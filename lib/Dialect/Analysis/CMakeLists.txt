add_tpal_library(TPALAnalysis
  Accumulation.cpp
  DistinctBuffers.cpp
  Effort.cpp

  LINK_LIBS
  TPALDialect
  )
