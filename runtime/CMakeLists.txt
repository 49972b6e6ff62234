# The runtime's public headers. The compiler needs these, and none of its code.
add_library(TPALRuntimeHeaders INTERFACE)
target_include_directories(TPALRuntimeHeaders INTERFACE include)

add_library(TPALRuntimeObjects OBJECT
  beats/Pacemaker.cpp
  beats/PapiTicker.cpp
  beats/PingThread.cpp
  beats/Rollforward.cpp
  beats/Signal.cpp
  beats/TimerTicker.cpp
  host/Allocation.cpp
  host/EntryPoints.cpp
  host/Failure.cpp
  host/Heap.cpp
  host/HostSettings.cpp
  host/Lifetime.cpp
  host/Log.cpp
  host/Overlap.cpp
  host/Races.cpp
  host/Settings.cpp
  platform/linux/Machine.cpp
  recording/EventLog.cpp
  recording/OutputFile.cpp
  recording/ProfileWriter.cpp
  recording/Recorder.cpp
  recording/Recording.cpp
  recording/Sources.cpp
  recording/Stopwatch.cpp
  recording/TraceWriter.cpp
  scheduler/Counters.cpp
  scheduler/Descriptor.cpp
  scheduler/Heartbeat.cpp
  scheduler/Pool.cpp
  scheduler/Stealing.cpp
  scheduler/Worker.cpp
  )
target_include_directories(TPALRuntimeObjects PUBLIC .)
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
