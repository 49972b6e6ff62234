add_tpal_tool(tpal-run Simulator.cpp tpal-run.cpp LINK_LIBS TPALDriver tpal_start)
add_dependencies(tpal-run tpal_simulator)
