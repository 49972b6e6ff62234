add_tpal_library(TPALToLLVM
  Descriptor.cpp
  FinalizeLLVM.cpp
  Frame.cpp
  FunctionLowering.cpp
  GroupAccesses.cpp
  LowerAsserts.cpp
  MemRefUses.cpp
  RuntimeABI.cpp
  ScopeAllocas.cpp
  Sites.cpp
  TaskContext.cpp
  TPALToLLVM.cpp

  LINK_LIBS
  TPALRuntimeHeaders
  TPALDialectTransforms
  )
