add_tpal_library(TPALSharing
  Arrays.cpp
  Assumptions.cpp
  Carried.cpp
  Parallelize.cpp
  Plan.cpp
  PrivatizeAtomics.cpp
  Scans.cpp
  ShareOutputs.cpp
  Slice.cpp
  Updates.cpp
  Views.cpp

  LINK_LIBS
  TPALDialectTransforms
  TPALTransformUtils
  )
