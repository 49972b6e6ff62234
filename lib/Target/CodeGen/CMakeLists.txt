add_tpal_library(TPALCodeGen
  CodeGen.cpp
  JIT.cpp
  LineTables.cpp
  RecursiveTasks.cpp

  LINK_LIBS
  TPALRollforward
  )
