add_tpal_library(TPALSafety
  BatchChecks.cpp
  CheckBuilder.cpp
  CheckDivisions.cpp
  CheckIndices.cpp
  CheckShapes.cpp
  GuardOverlap.cpp
  OptimizeChecks.cpp
  OverlapTest.cpp
  ProtectArguments.cpp
  RangeTest.cpp
  SimplifyChecks.cpp
  TrackAllocations.cpp

  LINK_LIBS
  TPALDialectTransforms
  TPALTransformUtils
  )
