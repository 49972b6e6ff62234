add_tpal_library(TPALDialectAnalysis
  Accumulation.cpp
  Effort.cpp
  TaskContexts.cpp
  TaskEffort.cpp
  TaskGraph.cpp
  TaskMemory.cpp
  TaskStructure.cpp

  LINK_LIBS
  TPALDialect
  )
