add_tpal_library(TPALTransformUtils
  Utils.cpp

  LINK_LIBS
  TPALAnalysis
  )

add_subdirectory(Bufferization)
add_subdirectory(Graph)
add_subdirectory(Legalization)
add_subdirectory(Safety)
add_subdirectory(Sharing)
add_subdirectory(Sparse)
add_subdirectory(Tiling)
add_subdirectory(Validation)
add_subdirectory(Workarounds)
