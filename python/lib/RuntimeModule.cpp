//===- RuntimeModule.cpp - The module tpal._runtime -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include <pybind11/pybind11.h>

PYBIND11_MODULE(_runtime, module) {
  module.doc() = "The TPAL runtime, without the compiler.";
}
