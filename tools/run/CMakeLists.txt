add_tpal_tool(tpal-run tpal-run.cpp LINK_LIBS TPALDriver tpal_start)
