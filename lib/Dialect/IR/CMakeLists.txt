add_tpal_library(TPALDialect
  TPALArrayOps.cpp
  TPALAssemblyOps.cpp
  TPALContainerOps.cpp
  TPALDialect.cpp
  TPALOps.cpp
  TPALSafetyOps.cpp
  TPALSharingOps.cpp

  LINK_LIBS
  TPALRuntimeHeaders
  )
