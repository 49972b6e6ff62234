//===- uts.cpp - Unbalanced Tree Search -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

using Digest = std::array<uint32_t, 5>;

/// A node has `children` children if its draw is below `threshold`, else none.
struct Branching {
  int64_t threshold, children;
};

static Digest sha1(const Digest &head, bool hasTail, uint32_t tail) {
  constexpr Digest initial = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476,
                              0xC3D2E1F0};
  uint32_t window[16] = {head[0], head[1], head[2], head[3], head[4]};
  window[5] = hasTail ? tail : 0x80000000;
  window[6] = hasTail ? 0x80000000 : 0;
  window[15] = hasTail ? 192 : 160;
  auto [a, b, c, d, e] = initial;
#pragma clang loop unroll(full)
  for (unsigned t = 0; t < 80; ++t) {
    if (t >= 16)
      window[t % 16] = std::rotl(window[(t - 3) % 16] ^ window[(t - 8) % 16] ^
                                     window[(t - 14) % 16] ^ window[t % 16],
                                 1);
    uint32_t mixed = t < 20   ? (d ^ (b & (c ^ d))) + 0x5A827999
                     : t < 40 ? (b ^ c ^ d) + 0x6ED9EBA1
                     : t < 60 ? ((b & c) | (d & (b ^ c))) + 0x8F1BBCDC
                              : (b ^ c ^ d) + 0xCA62C1D6;
    uint32_t next = e + window[t % 16] + mixed + std::rotl(a, 5);
    e = d, d = c, c = std::rotl(b, 30), b = a, a = next;
  }
  return {initial[0] + a, initial[1] + b, initial[2] + c, initial[3] + d,
          initial[4] + e};
}

static int64_t countNodes(auto tasks, const Digest &node, int64_t children,
                          const Branching &branching) {
  auto visit = [&](auto tasks, int64_t i) {
    Digest child = sha1(node, true, i);
    bool branches = (child[4] & 0x7FFFFFFF) < branching.threshold;
    return countNodes(tasks, child, branches ? branching.children : 0,
                      branching);
  };
  return 1 + tasks.sum(children, visit, always);
}

int main() {
  int64_t children = readSize(), millionths = readSize();
  Branching branching = {((millionths << 31) + 999999) / 1000000, readSize()};
  Digest root = sha1({0, 0, 0, 0, uint32_t(readSize())}, false, 0);
  auto kernel = [&](auto tasks) {
    return countNodes(tasks, root, children, branching);
  };
  serve([=] { return recurse(kernel); });
}
