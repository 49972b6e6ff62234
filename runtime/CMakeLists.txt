# The runtime's public headers. The compiler needs these, and none of its code.
add_library(TPALRuntimeHeaders INTERFACE)
target_include_directories(TPALRuntimeHeaders INTERFACE include)

add_library(TPALRuntimeObjects OBJECT
  Counters.cpp
  Descriptor.cpp
  EntryPoints.cpp
  EventLog.cpp
  Failure.cpp
  Heartbeat.cpp
  HostSettings.cpp
  Lifetime.cpp
  Machine.cpp
  OutputFile.cpp
  Pacemaker.cpp
  PapiTicker.cpp
  PingThread.cpp
  Pool.cpp
  ProfileWriter.cpp
  Recorder.cpp
  Recording.cpp
  Rollforward.cpp
  Settings.cpp
  Signal.cpp
  Sources.cpp
  Stealing.cpp
  Stopwatch.cpp
  TimerTicker.cpp
  TraceWriter.cpp
  Worker.cpp
  )
set_target_properties(TPALRuntimeObjects PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  )
# A few words of static TLS spare every region a call to __tls_get_addr.
target_compile_options(TPALRuntimeObjects PRIVATE
  -fno-exceptions -ftls-model=initial-exec)
target_link_libraries(TPALRuntimeObjects
  PUBLIC TPALRuntimeHeaders Threads::Threads ${CMAKE_DL_LIBS}
  PRIVATE TPALWarnings
  )

add_library(tpal_runtime SHARED $<TARGET_OBJECTS:TPALRuntimeObjects>)
target_link_libraries(tpal_runtime
  PUBLIC TPALRuntimeHeaders
  PRIVATE Threads::Threads ${CMAKE_DL_LIBS}
  )
# The pool's threads and the signal handler outlive any dlclose. Lazy binding
# would need more stack than a handler may have.
target_link_options(tpal_runtime PRIVATE
  LINKER:-z,nodelete LINKER:-z,now LINKER:-z,defs)
