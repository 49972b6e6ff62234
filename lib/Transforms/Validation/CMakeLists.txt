add_tpal_library(TPALValidation
  CheckBufferizable.cpp
  CheckLimits.cpp
  CheckSteps.cpp
  Checks.cpp
  DropTransformScripts.cpp

  LINK_LIBS
  TPALTransformUtils
  )
