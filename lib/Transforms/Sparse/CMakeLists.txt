add_tpal_library(TPALSparse
  RaiseSparseLoops.cpp
  Sparsify.cpp

  LINK_LIBS
  TPALBufferization
  TPALDialectTransforms
  )
