//===- Convolution.cpp - A layer of ResNet, in parallel -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Convolution.h"
#include "Peer.h"

void kernel(const float *image, const float *filter, float *out, int64_t side,
            int64_t channels) {
  peer::forEach(0, side * side, [=](int64_t pixel) {
    convolvePixel(image, filter, out, side, channels, pixel);
  });
}
