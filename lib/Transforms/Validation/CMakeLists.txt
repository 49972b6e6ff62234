add_tpal_library(TPALValidation
  CheckLimits.cpp
  CheckSteps.cpp
  Checks.cpp
  DropTransformScripts.cpp

  LINK_LIBS
  TPALTransformUtils
  )
