add_tpal_library(TPALLegalization
  EmulateNarrowFloats.cpp
  ExpandViews.cpp
  FloatCodec.cpp
  LowerVectors.cpp

  LINK_LIBS
  TPALTransformUtils
  )
