add_tpal_library(TPALTarget
  AssemblyTwin.cpp
  CodeGen.cpp
  JIT.cpp
  LineTables.cpp
  PollsToNops.cpp
  RecursiveTasks.cpp
  Twin.cpp

  LINK_LIBS
  TPALRuntimeHeaders
  )
