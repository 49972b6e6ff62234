add_tpal_library(TPALTransforms
  Annotate.cpp
  Closure.cpp
  Elide.cpp
  Outline.cpp
  OutlinePar.cpp
  Reductions.cpp
  StripMine.cpp
  Utils.cpp

  LINK_LIBS
  TPALAnalysis
  )
