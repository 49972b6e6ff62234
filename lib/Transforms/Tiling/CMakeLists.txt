add_tpal_library(TPALTiling
  Contraction.cpp
  FuseRows.cpp
  TileContractions.cpp
  VectorizeTiles.cpp

  LINK_LIBS
  TPALTransformUtils
  )
