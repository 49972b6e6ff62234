//===- Buffers.h - What a module does with buffers --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_COMPILE_BUFFERS_H
#define TPAL_PYTHON_COMPILE_BUFFERS_H

#include "TPAL/Analysis/BufferFlow.h"

namespace mlir::tpal::python {

/// Finds the memref parameters that a bufferized module may write.
class ParameterWrites {
public:
  /// Unless `usesAddresses`, the module promises only to compare addresses.
  ParameterWrites(ModuleOp module, bool usesAddresses);

  bool mayBeWritten(Value parameter) const {
    return summaries.lookup(parameter).isWritten;
  }

private:
  struct Summary {
    bool isWritten = false;
    /// The results of the function that may be views of the parameter.
    SetVector<unsigned> results;
  };

  /// Returns whether the summary of `parameter` grew.
  bool update(Value parameter);
  void visit(OpOperand &use, Summary &summary, SetVector<Value> &aliases) const;

  bool usesAddresses;
  /// Whether anything that a container holds may be written.
  bool writesItems = false;
  BufferFlow flow;
  DenseMap<Value, Summary> summaries;
};

/// Tells the optimiser that the memref arguments of `function` do not overlap.
void assumeDisjointArguments(FunctionOpInterface function);

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_COMPILE_BUFFERS_H
