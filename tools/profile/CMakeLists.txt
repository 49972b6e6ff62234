add_tpal_tool(tpal-profile
  CostGraph.cpp
  Report.cpp
  Summary.cpp
  tpal-profile.cpp

  LINK_LIBS
  TPALDriver
  )
