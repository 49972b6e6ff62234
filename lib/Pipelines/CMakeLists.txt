add_tpal_library(TPALPipelines
  InitAll.cpp
  InputPipeline.cpp
  Pipeline.cpp

  LINK_LIBS
  TPALBufferization
  TPALDialectTransforms
  TPALGraph
  TPALLegalization
  TPALLinalgToSCF
  TPALSafety
  TPALSparse
  TPALTiling
  TPALToLLVM
  TPALValidation
  TPALWorkarounds
  )
