add_tpal_library(TPALAnalysis
  DistinctBuffers.cpp
  Effects.cpp
  LoopPlan.cpp
  Selection.cpp

  LINK_LIBS
  TPALDialectAnalysis
  )
