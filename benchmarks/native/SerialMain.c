//===- SerialMain.c - The serial peer -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernels.h"

#include <stdio.h>

int main(int argc, char **argv) {
  if (argc != 2) {
    fputs("usage: serial PROGRAM\n", stderr);
    return 2;
  }
  Kernels kernels = {serialFib,  serialDelannoy, serialTreeSum,   serialQueens,
                     serialPack, serialSort,     serialCountNodes};
  return drive(argv[1], &kernels);
}
