# The runtime's public headers. The compiler needs these, and none of its code.
add_library(TPALRuntimeHeaders INTERFACE)
target_include_directories(TPALRuntimeHeaders INTERFACE include)

# The policy. The model checker builds these too, with a Platform.h of its own.
set(TPAL_SCHEDULER_SOURCES
  ${CMAKE_CURRENT_SOURCE_DIR}/scheduler/Pool.cpp
  ${CMAKE_CURRENT_SOURCE_DIR}/scheduler/Promoter.cpp
  ${CMAKE_CURRENT_SOURCE_DIR}/scheduler/Thief.cpp
  ${CMAKE_CURRENT_SOURCE_DIR}/scheduler/Watch.cpp
  ${CMAKE_CURRENT_SOURCE_DIR}/scheduler/Worker.cpp
  )
set(TPAL_SCHEDULER_SOURCES ${TPAL_SCHEDULER_SOURCES} PARENT_SCOPE)

# Adds the library `name`: the runtime on `platform`, whose sources follow.
function(add_runtime name objects platform)
  add_library(${objects} OBJECT
    ${TPAL_SCHEDULER_SOURCES}
    assembly/EntryPoints.cpp
    assembly/Machine.cpp
    beats/Pacemaker.cpp
    beats/PingThread.cpp
    host/Allocation.cpp
    host/Containers.cpp
    host/Counters.cpp
    host/Descriptor.cpp
    host/EntryPoints.cpp
    host/Failure.cpp
    host/Heap.cpp
    host/HostSettings.cpp
    host/Log.cpp
    host/Overlap.cpp
    host/Races.cpp
    host/Settings.cpp
    host/ThreadState.cpp
    host/ThreadPool.cpp
    platform/Memory.cpp
    recording/EventLog.cpp
    recording/OutputFile.cpp
    recording/ProfileWriter.cpp
    recording/Recorder.cpp
    recording/Recording.cpp
    recording/Sources.cpp
    recording/Stopwatch.cpp
    recording/TraceWriter.cpp
    ${ARGN}
    )
  target_include_directories(${objects} PUBLIC . platform/${platform})
  set_target_properties(${objects} PROPERTIES
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    )
  target_compile_options(${objects} PRIVATE -fno-exceptions)
  target_link_libraries(${objects}
    PUBLIC TPALRuntimeHeaders Threads::Threads ${CMAKE_DL_LIBS}
    PRIVATE TPALWarnings
    )

  add_library(${name} SHARED $<TARGET_OBJECTS:${objects}>)
  target_link_libraries(${name}
    PUBLIC TPALRuntimeHeaders
    PRIVATE Threads::Threads ${CMAKE_DL_LIBS}
    )
  # The pool's threads and the signal handler outlive any dlclose. Lazy binding
  # would need more stack than a handler may have.
  target_link_options(${name} PRIVATE
    LINKER:-z,nodelete LINKER:-z,now LINKER:-z,defs)
endfunction()

add_runtime(tpal_runtime TPALRuntimeObjects linux
  beats/PapiTicker.cpp
  beats/Rollforward.cpp
  beats/Signal.cpp
  beats/TaskClockTicker.cpp
  beats/TimerTicker.cpp
  host/Lifetime.cpp
  platform/linux/Cpus.cpp
  platform/linux/Machine.cpp
  platform/linux/Platform.cpp
  )
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  find_library(TPAL_SLEEF sleef)
  if(NOT TPAL_SLEEF)
    message(FATAL_ERROR "SLEEF was not found. On Debian, install libsleef-dev.")
  endif()
  target_sources(tpal_runtime PRIVATE host/VectorMath.cpp)
  target_link_libraries(tpal_runtime PRIVATE ${TPAL_SLEEF} TPALWarnings)
endif()
# A few words of static TLS spare every region a call to __tls_get_addr.
target_compile_options(TPALRuntimeObjects PRIVATE -ftls-model=initial-exec)

add_runtime(tpal_simulator TPALSimulatorObjects simulator
  platform/simulator/Caches.cpp
  platform/simulator/Costs.cpp
  platform/simulator/Engine.cpp
  platform/simulator/Fibre.cpp
  platform/simulator/Ledger.cpp
  platform/simulator/Platform.cpp
  platform/simulator/Program.cpp
  platform/simulator/Signals.cpp
  platform/simulator/Simulation.cpp
  )
# It is loaded beside the runtime, whose functions have the same names.
target_link_options(tpal_simulator PRIVATE LINKER:-Bsymbolic)
