//===- Sync.h - What the protocols are made of ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Deque.h, TaskQueue.h, Watch.h and SignalGate.h synchronise through these
// names alone. The model checker in test/unit/Model supplies its own, and so
// runs the same source.
//
// They are correct under the C++ memory model, given one assumption, which
// keeps a fence off two hot paths: a store reaches every thread within a few
// microseconds. So if one thread writes and then reads with only a compiler
// fence between, and another writes, *waits that long* and then reads, one of
// the two sees the other. No result rests on this. Were it false, a parked
// thread could miss work, or a signal could reach the host's code.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_PLATFORM_LINUX_SYNC_H
#define TPAL_RUNTIME_PLATFORM_LINUX_SYNC_H

#ifdef TPAL_SYNC_HEADER
#include TPAL_SYNC_HEADER
#else

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace tpal {

template <typename T>
using Atomic = std::atomic<T>;
using Mutex = std::mutex;
using ConditionVariable = std::condition_variable;
using Clock = std::chrono::steady_clock;
using std::this_thread::yield;

} // namespace tpal

#endif // TPAL_SYNC_HEADER

#endif // TPAL_RUNTIME_PLATFORM_LINUX_SYNC_H
