add_tpal_library(TPALCodeGen
  CodeGen.cpp
  JIT.cpp
  LineTables.cpp
  Meter.cpp
  RecursiveTasks.cpp

  LINK_LIBS
  TPALRollforward
  )
