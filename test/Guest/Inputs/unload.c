//===- unload.c - Loads and unloads a kernel library ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This host does not link the runtime, which comes with the library.
//
//===----------------------------------------------------------------------===//

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int64_t total = 0;
  for (int round = 0; round < 40; ++round) {
    void *library = dlopen(argv[1], RTLD_NOW);
    if (!library)
      return puts(dlerror());
    total += ((int64_t (*)(void))dlsym(library, "meet"))();
    usleep(round * round);
    dlclose(library);
    if (dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD))
      return puts("the library is still loaded");
  }
  return total != 120;
}
