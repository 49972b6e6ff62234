//===- Strassen.cpp - Strassen's matrix product, in parallel --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Strassen.h"
#include "Peer.h"

static Matrix form(Matrix whole, Factor factor) {
  if (!factor.operation)
    return quadrant(whole, factor.first);
  Matrix result = newMatrix(whole.side / 2);
  peer::forEachTask(0, result.side,
                    [=](int64_t i) { formRow(whole, factor, result, i); });
  return result;
}

static void multiply(int64_t levels, Matrix a, Matrix b, Matrix c) {
  if (levels == 0 || isPlain(c))
    return serialMultiply(a, b, c);
  Matrix products[Products];
  peer::Group group;
  for (int p = 0; p < Products; ++p)
    group.run([&, p] {
      Matrix left = form(a, factors[p][0]), right = form(b, factors[p][1]);
      products[p] = newMatrix(left.side);
      multiply(levels - 1, left, right, products[p]);
      free(left.storage);
      free(right.storage);
    });
  group.wait();
  peer::forEachTask(0, c.side / 2,
                    [&products, c](int64_t i) { assembleRow(products, c, i); });
  for (Matrix product : products)
    free(product.storage);
}

void kernel(Matrix a, Matrix b, Matrix c) {
  peer::enter([=] { multiply(peer::cutoff(), a, b, c); });
}
