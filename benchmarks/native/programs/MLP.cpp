//===- MLP.cpp - A perceptron, in parallel --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MLP.h"
#include "Peer.h"

void kernel(const float *x, const Layer *layers, int64_t batch) {
  for (int k = 0; k < NumLayers; ++k) {
    Layer layer = layers[k];
    peer::forEach(0, batch, [=](int64_t i) { applyLayer(layer, x, i); });
    x = layer.results;
  }
}
