add_tpal_library(TPALLinalgToSCF
  LinalgToParallel.cpp

  LINK_LIBS
  TPALDialectTransforms
  TPALTransformUtils
  )
