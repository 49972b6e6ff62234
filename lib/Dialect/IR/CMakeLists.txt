add_tpal_library(TPALDialect
  TPALArrayOps.cpp
  TPALContainerOps.cpp
  TPALDialect.cpp
  TPALOps.cpp
  TPALSafetyOps.cpp
  TPALSharingOps.cpp

  LINK_LIBS
  TPALRuntimeHeaders
  )
