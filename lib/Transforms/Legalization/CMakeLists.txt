add_tpal_library(TPALLegalization
  LowerVectors.cpp

  LINK_LIBS
  TPALTransformUtils
  )
