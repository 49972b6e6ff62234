add_tpal_library(TPALTarget
  CodeGen.cpp
  JIT.cpp
  PollsToNops.cpp
  RecursiveTasks.cpp
  Twin.cpp

  LINK_LIBS
  TPALRuntimeHeaders
  )
