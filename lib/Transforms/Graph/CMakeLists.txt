add_tpal_library(TPALGraph
  DecomposeOps.cpp
  FuseElementwise.cpp
  ImportDialects.cpp
  IndexedSlices.cpp

  LINK_LIBS
  TPALWorkarounds
  )
