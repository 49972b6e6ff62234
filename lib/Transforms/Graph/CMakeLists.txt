add_tpal_library(TPALGraph
  DecomposeOps.cpp
  FuseElementwise.cpp

  LINK_LIBS
  TPALTransformUtils
  )
