add_tpal_library(TPALReader
  Guard.cpp
  Source.cpp
  Text.cpp
  )
