// REQUIRES: rollforward

// RUN: tpal-compile %s --emit=asm --mcpu=x86-64 -o - | FileCheck %s --check-prefix=SSE
// RUN: tpal-compile %s --emit=asm --mcpu=x86-64-v3 -o - | FileCheck %s --check-prefix=AVX
// SSE-NOT: ymm
// SSE:     {{[[:space:]]}}addps
// SSE-NOT: ymm
// AVX:     vaddps {{.*}}ymm

// LLVM IR carries its CPU, which is the host's unless one is named.
// RUN: tpal-compile %s --emit=llvm --mcpu=x86-64-v3 -o - | llc \
// RUN:   | FileCheck %s --check-prefix=AVX
// RUN: tpal-compile %s --emit=llvm -o - | FileCheck %s --check-prefix=HOST
// HOST: "target-cpu"="{{.+}}" "target-features"="{{.*}}+sse2

func.func @twice(%x: memref<?xf32>) {
  linalg.add ins(%x, %x : memref<?xf32>, memref<?xf32>) outs(%x : memref<?xf32>)
  return
}
