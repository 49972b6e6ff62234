add_tpal_library(TPALWorkarounds
  AllowNegativeStrides.cpp
  Canonicalize.cpp
  ConversionShield.cpp
  ExchangeFloatBits.cpp
  ExpandBitcasts.cpp
  InlineResources.cpp
  LateFolds.cpp
  LowerGlobals.cpp
  LowerUnsignedTosa.cpp
  SharedWrites.cpp
  SplitDynamicDims.cpp
  WidenAccesses.cpp
  WidenExponents.cpp

  LINK_LIBS
  TPALTransformUtils
  )
