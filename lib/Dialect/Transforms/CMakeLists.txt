add_tpal_library(TPALDialectTransforms
  Annotate.cpp
  AttachDescriptor.cpp
  Closure.cpp
  Elide.cpp
  InlineHelpers.cpp
  LoopHints.cpp
  Outline.cpp
  OutlinePar.cpp
  PrintTaskAnalysis.cpp
  RaggedLoops.cpp
  Reductions.cpp
  StripMine.cpp
  Utils.cpp

  LINK_LIBS
  TPALAnalysis
  )
