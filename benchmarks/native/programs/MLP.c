//===- MLP.c - A perceptron, in serial C ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MLP.h"

#include <stdlib.h>

__attribute__((weak)) void kernel(const float *x, const Layer *layers,
                                  int64_t batch) {
  for (int k = 0; k < NumLayers; ++k) {
    for (int64_t i = 0; i < batch; ++i)
      applyLayer(layers[k], x, i);
    x = layers[k].results;
  }
}

static Layer makeLayer(int64_t number, int64_t batch, int64_t inputs,
                       int64_t outputs) {
  return (Layer){inputs, outputs,
                 randomFloats(inputs * outputs, (2 * number + 1) << 32),
                 randomFloats(outputs, (2 * number + 2) << 32),
                 allocateFloats(batch * outputs)};
}

int main(void) {
  int64_t batch = readSize(), inputs = readSize(), hidden = readSize(),
          classes = 10;
  float *x = randomFloats(batch * inputs, 0);
  Layer layers[NumLayers] = {makeLayer(0, batch, inputs, hidden),
                             makeLayer(1, batch, hidden, hidden),
                             makeLayer(2, batch, hidden, classes)};
  announceReady();
  while (awaitRun()) {
    for (int k = 0; k < NumLayers; ++k)
      spoil(layers[k].results, batch * layers[k].outputs);
    int64_t start = nanoseconds();
    kernel(x, layers, batch);
    int64_t stop = nanoseconds();
    reportRun(start, stop,
              checksumFloats(layers[NumLayers - 1].results, batch * classes));
  }
  free(x);
  for (int k = 0; k < NumLayers; ++k) {
    free(layers[k].weights);
    free(layers[k].bias);
    free(layers[k].results);
  }
}
