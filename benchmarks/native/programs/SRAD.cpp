//===- SRAD.cpp - Anisotropic diffusion, in parallel ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SRAD.h"
#include "Peer.h"

void kernel(Grids grids, int64_t steps) {
  for (int64_t step = 0; step < steps; ++step) {
    extend(grids.image, grids.side);
    float speckle = measureSpeckle(grids.image, grids.side);
    peer::forEach(1, grids.side + 1,
                  [=](int64_t i) { measureRow(grids, i, speckle); });
    peer::forEach(1, grids.side + 1, [=](int64_t i) { smoothRow(grids, i); });
  }
}
