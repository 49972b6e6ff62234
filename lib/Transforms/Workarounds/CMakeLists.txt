add_tpal_library(TPALWorkarounds
  Canonicalize.cpp
  SplitDynamicDims.cpp

  LINK_LIBS
  TPALTransformUtils
  )
