// RUN: tpal-opt %s --split-input-file --tpal-tile-contractions --cse --canonicalize --verify-diagnostics | FileCheck %s

// Whole tiles need no test and no scalar copy.
// CHECK-LABEL: @whole_tiles
// CHECK-SAME:    (%[[A:.*]]: memref<512x600xf32>, %[[B:.*]]: memref<600x128xf32>, %[[C:.*]]: memref<512x128xf32>)
// CHECK:         scf.parallel (%[[BLOCK:.*]], %[[J:.*]]) = (%c0, %c0) to (%c128, %c128) step (%c64, %c16)
// CHECK:           scf.for %{{.*}} = %c0 to %c600 step %c256
// CHECK:             %[[PANEL:.*]] = memref.alloca() {{.*}} memref<256x16xf32>
// CHECK:               vector.load %[[B]][%{{.*}}, %[[J]]]
// CHECK-NEXT:          vector.store %{{.*}}, %[[PANEL]]
// CHECK:             scf.parallel (%{{.*}}) = (%[[BLOCK]])
// CHECK:               memref.alloca() {{.*}} memref<4x16xf32>
// CHECK-COUNT-4:       vector.load %[[C]]
// CHECK:               scf.for
// CHECK-COUNT-4:         linalg.generic {{.*}} ins(%{{.*}} : f32, memref<16xf32, {{.*}}>) outs(%{{.*}} : memref<16xf32
// CHECK-COUNT-4:       vector.store %{{.*}}, %[[C]]
// CHECK:             } {tpal.register_tiles}
// CHECK-NOT:     linalg.matmul
func.func @whole_tiles(%a: memref<512x600xf32>, %b: memref<600x128xf32>, %c: memref<512x128xf32>) {
  // expected-remark @below {{loop is faster in order: dimension d2: a tile of 4x16 results accumulates in registers}}
  linalg.matmul ins(%a, %b : memref<512x600xf32>, memref<600x128xf32>) outs(%c : memref<512x128xf32>)
  return
}

// -----

// CHECK-LABEL: @dynamic
// CHECK:         scf.if
// CHECK:           memref<256x8xf64>
// CHECK:           {tpal.register_tiles}
// CHECK:         } else {
// CHECK-NEXT:      linalg.batch_matmul
func.func @dynamic(%a: memref<?x?x?xf64>, %b: memref<?x?x?xf64>, %c: memref<?x?x?xf64>) {
  // expected-remark @below {{dimension d3: a tile of 4x8 results accumulates in registers, unless the shape is too small}}
  linalg.batch_matmul ins(%a, %b : memref<?x?x?xf64>, memref<?x?x?xf64>) outs(%c : memref<?x?x?xf64>)
  return
}

// -----

// The 49 pixels make 13 tiles, and a panel holds whole rows of the filter.
// CHECK-LABEL: @convolution
// CHECK:         scf.parallel {{.*}} to (%c128) step (%c16)
// CHECK:           scf.for %{{.*}} = %c0 to %c3 step %c2
// CHECK:             scf.parallel {{.*}} to (%c13) step (%c1)
// CHECK:           {tpal.register_tiles}
func.func @convolution(%x: memref<1x9x9x32xf32>, %f: memref<3x3x32x128xf32>, %y: memref<1x7x7x128xf32>) {
  // expected-remark @below {{dimensions d4, d5, d6: a tile of 4x16}}
  linalg.conv_2d_nhwc_hwcf ins(%x, %f : memref<1x9x9x32xf32>, memref<3x3x32x128xf32>) outs(%y : memref<1x7x7x128xf32>)
  return
}

// -----

#product = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}
!square = memref<64x64xi32>
!bits = memref<64x64xi1>

// CHECK-LABEL: @left_alone
// CHECK-NOT:     scf.parallel
// CHECK:         return
func.func @left_alone(%a: !square, %b: !square, %c: !square, %v: memref<64xi32>, %w: memref<64xi32>,
                      %wide: memref<8x9999xi32>, %tall: memref<9999x8xi32>, %small: memref<8x8xi32>,
                      %p: !bits, %q: !bits) {
  // Few results.
  linalg.matmul ins(%wide, %tall : memref<8x9999xi32>, memref<9999x8xi32>) outs(%small : memref<8x8xi32>)
  // No rows to share an input.
  linalg.matvec ins(%a, %v : !square, memref<64xi32>) outs(%w : memref<64xi32>)
  // It reads its output.
  linalg.matmul ins(%a, %c : !square, !square) outs(%c : !square)
  // A vector of bits is packed, and an array is not.
  linalg.matmul ins(%p, %p : !bits, !bits) outs(%q : !bits)
  // A division may trap.
  linalg.generic #product ins(%a, %b : !square, !square) outs(%c : !square) {
  ^bb0(%x: i32, %y: i32, %sum: i32):
    %quotient = arith.divsi %x, %y : i32
    %next = arith.addi %sum, %quotient : i32
    linalg.yield %next : i32
  }
  return
}
