add_tpal_library(TPALDialect
  TPALDialect.cpp
  TPALOps.cpp
  TPALSafetyOps.cpp
  TPALSharingOps.cpp

  LINK_LIBS
  TPALRuntimeHeaders
  )
