// RUN: tpal-opt %s --tpal-tile-contractions --tpal-vectorize-tiles --cse | FileCheck %s --implicit-check-not=tpal.register_tiles
// RUN: tpal-opt %s --tpal-pipeline | FileCheck %s --check-prefix=UNFUSED --implicit-check-not=llvm.intr.fm
// UNFUSED: llvm.fmul %{{[0-9]+}}, %{{[0-9]+}} : vector<16xf32>

// The reduction carries the tile, reads the panel once, and writes nothing.
// CHECK-LABEL: @product
// CHECK:         :4 = scf.for {{.*}} -> (vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>)
// CHECK:           vector.transfer_read {{.*}} memref<256x16xf32>
// CHECK-NOT:       vector.transfer
// CHECK:           arith.mulf %{{[0-9]+}}, %{{[0-9]+}} : vector<16xf32>
// CHECK-NEXT:      arith.addf
// CHECK-NOT:       vector.transfer
// CHECK:           scf.yield
// CHECK-COUNT-4: vector.transfer_write {{.*}} memref<4x16xf32>
func.func @product(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>) {
  linalg.matmul ins(%a, %b : memref<64x64xf32>, memref<64x64xf32>) outs(%c : memref<64x64xf32>)
  return
}

// CHECK-LABEL: @keeps_flags
// CHECK:         arith.mulf {{.*}} fastmath<contract> : vector<8xf64>
// CHECK-NEXT:    arith.addf {{.*}} fastmath<contract> : vector<8xf64>
func.func @keeps_flags(%a: memref<64x64xf64>, %b: memref<64x64xf64>, %c: memref<64x64xf64>) {
  linalg.generic {
    indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } ins(%a, %b : memref<64x64xf64>, memref<64x64xf64>) outs(%c : memref<64x64xf64>) {
  ^bb0(%x: f64, %y: f64, %sum: f64):
    %product = arith.mulf %x, %y fastmath<contract> : f64
    %next = arith.addf %sum, %product fastmath<contract> : f64
    linalg.yield %next : f64
  }
  return
}

// CHECK-LABEL: @unmarked
// CHECK:         linalg.generic
func.func @unmarked(%x: memref<16xf32>) {
  %one = arith.constant 1.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%c1) step (%c1) {
    linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%x : memref<16xf32>) {
    ^bb0(%old: f32):
      linalg.yield %one : f32
    }
  }
  return
}
