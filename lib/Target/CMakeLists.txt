add_tpal_library(TPALTarget
  CodeGen.cpp
  JIT.cpp
  PollsToNops.cpp
  Twin.cpp

  LINK_LIBS
  TPALRuntimeHeaders
  )
