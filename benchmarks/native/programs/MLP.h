//===- MLP.h - A perceptron -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_MLP_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_MLP_H

#include "Tensors.h"

EXTERN_C_BEGIN

enum { NumLayers = 3 };

typedef struct {
  int64_t inputs, outputs;
  float *weights, *bias;
  /// The layer's outputs for the whole batch.
  float *results;
} Layer;

/// Applies the layer to row `i` of `x`.
static inline void applyLayer(Layer layer, const float *x, int64_t i) {
  float *sums = layer.results + i * layer.outputs;
  fillFloats(sums, layer.outputs, 0);
  addProduct(sums, x + i * layer.inputs, layer.weights, layer.inputs,
             layer.outputs);
  for (int64_t j = 0; j < layer.outputs; ++j) {
    float biased = sums[j] + layer.bias[j];
    sums[j] = biased < 0 ? 0 : biased;
  }
}

void kernel(const float *x, const Layer *layers, int64_t batch);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_MLP_H
