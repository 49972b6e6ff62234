// RUN: %run_everywhere %s

// Batch-1 conv_2d_nhwc_hwcf (stride 2, dilation 2) on memrefs. The input is an
// offset subview of every other channel; the output is the interior of a buffer
// whose border must stay 0.

!in = memref<1x151x151x16xi64, strided<[819200, 5120, 32, 2], offset: 15521>>
!out = memref<1x74x74x32xi64, strided<[184832, 2432, 32, 1], offset: 2464>>

// Pseudo-random value in [0, 1000003).
func.func private @hash(%i: index) -> i64 {
  %k29 = arith.constant 29 : i64
  %k32 = arith.constant 32 : i64
  %k1000003 = arith.constant 1000003 : i64
  %m1 = arith.constant 0x9E3779B97F4A7C15 : i64
  %m2 = arith.constant 0xBF58476D1CE4E5B9 : i64
  %x = arith.index_cast %i : index to i64
  %a = arith.muli %x, %m1 : i64
  %as = arith.shrui %a, %k29 : i64
  %b = arith.xori %a, %as : i64
  %c = arith.muli %b, %m2 : i64
  %cs = arith.shrui %c, %k32 : i64
  %d = arith.xori %c, %cs : i64
  %r = arith.remui %d, %k1000003 : i64
  return %r : i64
}

// Serial, position-weighted: sum of m[i] * (i + 1), wrapping.
func.func private @checksum(%m: memref<?xi64>) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i64
  %k1 = arith.constant 1 : i64
  %n = memref.dim %m, %c0 : memref<?xi64>
  %s = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %k0) -> i64 {
    %v = memref.load %m[%i] : memref<?xi64>
    %x = arith.index_cast %i : index to i64
    %w = arith.addi %x, %k1 : i64
    %t = arith.muli %v, %w : i64
    %u = arith.addi %acc, %t : i64
    scf.yield %u : i64
  }
  return %s : i64
}

func.func private @zeros(%n: index) -> memref<?xi64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i64
  %m = memref.alloc(%n) : memref<?xi64>
  scf.for %i = %c0 to %n step %c1 {
    memref.store %k0, %m[%i] : memref<?xi64>
  }
  return %m : memref<?xi64>
}

func.func private @random(%n: index, %salt: index) -> memref<?xi64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k255 = arith.constant 255 : i64
  %m = memref.alloc(%n) : memref<?xi64>
  scf.for %i = %c0 to %n step %c1 {
    %key = arith.addi %i, %salt : index
    %h = func.call @hash(%key) : (index) -> i64
    %v = arith.andi %h, %k255 : i64
    memref.store %v, %m[%i] : memref<?xi64>
  }
  return %m : memref<?xi64>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c4608 = arith.constant 4608 : index
  %c184832 = arith.constant 184832 : index
  %c819200 = arith.constant 819200 : index
  %c1000000 = arith.constant 1000000 : index
  %k9 = arith.constant 9 : i64
  %image = func.call @random(%c819200, %c0) : (index, index) -> memref<?xi64>
  %weights = func.call @random(%c4608, %c1000000) : (index, index) -> memref<?xi64>
  %result = func.call @zeros(%c184832) : (index) -> memref<?xi64>
  %i4 = memref.reinterpret_cast %image to offset: [0], sizes: [1, 160, 160, 32], strides: [819200, 5120, 32, 1] : memref<?xi64> to memref<1x160x160x32xi64>
  %f4 = memref.reinterpret_cast %weights to offset: [0], sizes: [3, 3, 16, 32], strides: [1536, 512, 32, 1] : memref<?xi64> to memref<3x3x16x32xi64>
  %o4 = memref.reinterpret_cast %result to offset: [0], sizes: [1, 76, 76, 32], strides: [184832, 2432, 32, 1] : memref<?xi64> to memref<1x76x76x32xi64>
  %in = memref.subview %i4[0, 3, 5, 1] [1, 151, 151, 16] [1, 1, 1, 2] : memref<1x160x160x32xi64> to !in
  %out = memref.subview %o4[0, 1, 1, 0] [1, 74, 74, 32] [1, 1, 1, 1] : memref<1x76x76x32xi64> to !out
  linalg.fill ins(%k9 : i64) outs(%out : !out)
  linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>}
      ins(%in, %f4 : !in, memref<3x3x16x32xi64>) outs(%out : !out)
  %sum_result = func.call @checksum(%result) : (memref<?xi64>) -> i64
  vector.print %sum_result : i64
  memref.dealloc %image : memref<?xi64>
  memref.dealloc %weights : memref<?xi64>
  memref.dealloc %result : memref<?xi64>
  return
}

// CHECK:      37776530163542181
