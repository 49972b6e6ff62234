add_tpal_library(TPALLinalgToTPAL
  InputPipeline.cpp

  LINK_LIBS
  TPALAnalysis
  )
