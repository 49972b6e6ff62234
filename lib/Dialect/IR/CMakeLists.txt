add_tpal_library(TPALDialect
  TPALDialect.cpp
  TPALOps.cpp
  TPALSafetyOps.cpp

  LINK_LIBS
  TPALRuntimeHeaders
  )
