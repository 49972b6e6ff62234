add_tpal_tool(tpal-tune
  Protocol.cpp
  Workload.cpp
  tpal-tune.cpp

  LINK_LIBS
  TPALDriver
  tpal_runtime
  )
