add_tpal_library(TPALGraph
  DecomposeOps.cpp
  FuseElementwise.cpp
  FuseTemporaries.cpp
  ImportDialects.cpp
  IndexedSlices.cpp

  LINK_LIBS
  TPALSafety
  TPALWorkarounds
  )
