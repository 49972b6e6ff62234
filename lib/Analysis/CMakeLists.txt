add_tpal_library(TPALAnalysis
  BufferFlow.cpp
  DistinctBuffers.cpp
  Effects.cpp
  LoopPlan.cpp
  Selection.cpp

  LINK_LIBS
  TPALDialectAnalysis
  )
