add_tpal_library(TPALSafety
  CheckBuilder.cpp
  CheckDivisions.cpp
  CheckShapes.cpp
  GuardOverlap.cpp
  ProtectArguments.cpp
  TrackAllocations.cpp

  LINK_LIBS
  TPALDialectTransforms
  TPALTransformUtils
  )
