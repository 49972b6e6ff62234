add_tpal_library(TPALPipelines
  InitAll.cpp

  LINK_LIBS
  TPALLinalgToTPAL
  )
