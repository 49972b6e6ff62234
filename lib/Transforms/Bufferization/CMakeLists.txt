add_tpal_library(TPALBufferization
  BufferUses.cpp
  Bufferize.cpp
  FreeBuffers.cpp
  ParBranches.cpp
  ParallelModels.cpp
  SharedWrites.cpp
  StructureControlFlow.cpp

  LINK_LIBS
  TPALTransformUtils
  TPALWorkarounds
  )
