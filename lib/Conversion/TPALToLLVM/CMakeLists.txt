add_tpal_library(TPALToLLVM
  FinalizeLLVM.cpp
  Frame.cpp
  FunctionLowering.cpp
  LowerAsserts.cpp
  MemRefUses.cpp
  RuntimeABI.cpp
  ScopeAllocas.cpp
  TaskContext.cpp
  TPALToLLVM.cpp

  LINK_LIBS
  TPALRuntimeHeaders
  TPALTransforms
  )
