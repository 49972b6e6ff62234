add_tpal_tool(tpal-opt tpal-opt.cpp LINK_LIBS TPALDriver)
