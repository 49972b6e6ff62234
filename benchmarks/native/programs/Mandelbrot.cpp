//===- Mandelbrot.cpp - The Mandelbrot set, in parallel -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Mandelbrot.h"
#include "Peer.h"

void kernel(Image image) {
  peer::forEach(0, image.side, [=](int64_t i) { drawRow(image, i); });
}
