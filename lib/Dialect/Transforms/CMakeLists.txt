add_tpal_library(TPALTransforms
  Annotate.cpp
  Elide.cpp
  Outline.cpp
  Reductions.cpp
  StripMine.cpp
  Utils.cpp

  LINK_LIBS
  TPALAnalysis
  )
