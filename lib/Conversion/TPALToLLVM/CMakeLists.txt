add_tpal_library(TPALToLLVM
  Descriptor.cpp
  FinalizeLLVM.cpp
  LowerAsserts.cpp
  RuntimeABI.cpp
  ScopeAllocas.cpp
  TaskContext.cpp
  TPALToLLVM.cpp

  LINK_LIBS
  TPALRuntimeHeaders
  TPALTransforms
  )
