add_tpal_library(TPALAnalysis
  Accumulation.cpp
  Effort.cpp

  LINK_LIBS
  TPALDialect
  )
