add_tpal_library(TPALDialect
  TPALDialect.cpp
  TPALOps.cpp

  LINK_LIBS
  TPALRuntimeHeaders
  )
