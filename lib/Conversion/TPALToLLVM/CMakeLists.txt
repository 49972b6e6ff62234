add_tpal_library(TPALToLLVM
  AssemblyCode.cpp
  AssemblyFlow.cpp
  AssemblyTables.cpp
  CatchFailures.cpp
  CheckAllocations.cpp
  Descriptor.cpp
  DetectRaces.cpp
  FinalizeLLVM.cpp
  Frame.cpp
  FunctionLowering.cpp
  GroupAccesses.cpp
  Handover.cpp
  LowerAllocations.cpp
  LowerAssembly.cpp
  LowerAsserts.cpp
  LowerAtomics.cpp
  LowerContainers.cpp
  LowerLogs.cpp
  LowerOverlaps.cpp
  MemRefUses.cpp
  PackInvariants.cpp
  RuntimeABI.cpp
  ScopeAllocas.cpp
  Sites.cpp
  TPALToLLVM.cpp
  TaskContext.cpp

  LINK_LIBS
  TPALRuntimeHeaders
  TPALSafety
  TPALSharing
  TPALDialectTransforms
  )
# Inputs are read as the runtime reads them.
set_property(SOURCE LowerAssembly.cpp PROPERTY INCLUDE_DIRECTORIES
  ${PROJECT_SOURCE_DIR}/runtime)
