//===- Processor.h - Which code this processor runs -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_LIB_CALL_PROCESSOR_H
#define TPAL_PYTHON_LIB_CALL_PROCESSOR_H

#include <cstdint>
#include <vector>

namespace mlir::tpal::python {

/// Returns all that LLVM chooses instructions by. It asks the processor, as
/// LLVM does, since an emulator such as Valgrind does not change /proc/cpuinfo.
std::vector<uint64_t> describeProcessor();

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_LIB_CALL_PROCESSOR_H
