add_tpal_library(TPALPipelines
  InitAll.cpp
  Pipeline.cpp

  LINK_LIBS
  TPALLinalgToTPAL
  TPALToLLVM
  TPALDialectTransforms
  )
