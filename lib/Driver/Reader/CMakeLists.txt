add_tpal_library(TPALReader
  Guard.cpp
  Parse.cpp
  Source.cpp
  Text.cpp

  LINK_LIBS
  TPALAssemblyReader
  )
