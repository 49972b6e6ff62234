//===- UTS.c - Unbalanced Tree Search, in serial C ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "UTS.h"

void sha1(const Digest *head, bool hasTail, uint32_t tail, Digest *digest) {
  static const uint32_t initial[5] = {0x67452301, 0xEFCDAB89, 0x98BADCFE,
                                      0x10325476, 0xC3D2E1F0};
  uint32_t window[16] = {0};
  for (int i = 0; i < 5; ++i)
    window[i] = head->words[i];
  window[5] = hasTail ? tail : 0x80000000;
  window[6] = hasTail ? 0x80000000 : 0;
  window[15] = hasTail ? 192 : 160;

  uint32_t a = initial[0], b = initial[1], c = initial[2], d = initial[3],
           e = initial[4];
#pragma clang loop unroll(full)
  for (unsigned t = 0; t < 80; ++t) {
    if (t >= 16)
      window[t % 16] =
          __builtin_rotateleft32(window[(t - 3) % 16] ^ window[(t - 8) % 16] ^
                                     window[(t - 14) % 16] ^ window[t % 16],
                                 1);
    uint32_t mixed = t < 20   ? (d ^ (b & (c ^ d))) + 0x5A827999
                     : t < 40 ? (b ^ c ^ d) + 0x6ED9EBA1
                     : t < 60 ? ((b & c) | (d & (b ^ c))) + 0x8F1BBCDC
                              : (b ^ c ^ d) + 0xCA62C1D6;
    uint32_t next = e + window[t % 16] + mixed + __builtin_rotateleft32(a, 5);
    e = d;
    d = c;
    c = __builtin_rotateleft32(b, 30);
    b = a;
    a = next;
  }
  *digest = (Digest){{initial[0] + a, initial[1] + b, initial[2] + c,
                      initial[3] + d, initial[4] + e}};
}

int64_t serialCountNodes(const Digest *state, int64_t children,
                         Branching branching) {
  int64_t nodes = 1;
  for (int64_t i = 0; i < children; ++i) {
    Digest child;
    sha1(state, true, i, &child);
    nodes +=
        serialCountNodes(&child, countChildren(&child, branching), branching);
  }
  return nodes;
}

__attribute__((weak)) int64_t kernel(const Digest *root, int64_t children,
                                     Branching branching) {
  return serialCountNodes(root, children, branching);
}

int main(void) {
  int64_t rootChildren = readSize(), millionths = readSize();
  Branching branching = {((millionths << 31) + 999999) / 1000000, readSize()};
  Digest seed = {{0, 0, 0, 0, readSize()}}, root;
  sha1(&seed, false, 0, &root);
  announceReady();
  while (awaitRun()) {
    int64_t start = nanoseconds();
    stopAndReport(start, kernel(&root, rootChildren, branching));
  }
}
