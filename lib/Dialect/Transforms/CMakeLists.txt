add_tpal_library(TPALTransforms
  Annotate.cpp
  AttachDescriptor.cpp
  Elide.cpp
  Outline.cpp
  PrintTaskAnalysis.cpp
  Reductions.cpp
  StripMine.cpp
  Utils.cpp

  LINK_LIBS
  TPALAnalysis
  )
