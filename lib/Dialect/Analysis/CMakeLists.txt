add_tpal_library(TPALAnalysis
  Accumulation.cpp

  LINK_LIBS
  TPALDialect
  )
