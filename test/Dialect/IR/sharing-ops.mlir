// RUN: tpal-opt %s | tpal-opt | FileCheck %s
// RUN: tpal-opt %s --mlir-print-op-generic | tpal-opt | FileCheck %s
// RUN: tpal-opt %s --emit-bytecode | tpal-opt | FileCheck %s

// CHECK-LABEL: @written
func.func @written(%x: f32, %i: index, %a: memref<?xf32>, %rows: memref<8xindex>, %length: memref<index>) {
  // CHECK: tpal.update %arg0, %arg2[%arg1] : memref<?xf32> by arith.addf
  tpal.update %x, %a[%i] : memref<?xf32> by arith.addf
  // A flag needs the region.
  // CHECK: tpal.scan %arg0, %arg2[%arg1] : memref<?xf32> identity(0.000000e+00 : f32) by {
  // CHECK:   arith.addf {{.*}} fastmath<nnan>
  %before, %after = tpal.scan %x, %a[%i] : memref<?xf32> identity(0.0 : f32) by {
  ^bb0(%earlier: f32, %later: f32):
    %sum = arith.addf %earlier, %later fastmath<nnan> : f32
    tpal.yield %sum : f32
  }
  // CHECK: tpal.append %arg1, %arg0 to %arg3, %arg2 at %arg4[] : memref<8xindex>, memref<?xf32> at memref<index>
  tpal.append %i, %x to %rows, %a at %length[] : memref<8xindex>, memref<?xf32> at memref<index>
  // CHECK: tpal.wanted
  tpal.wanted
  return
}

func.func private @add_to(f32, memref<?xf32>)
func.func private @add(f32, f32) -> f32

// CHECK-LABEL: @generated
func.func @generated(%x: f32, %n: index, %a: memref<?xf32>) {
  tpal.par {
  }, {
    // CHECK: tpal.guard weight %arg1 {
    tpal.guard weight %n {
    ^bb0(%work: index):
      // CHECK: tpal.is_log %arg2 : memref<?xf32>
      %is_log = tpal.is_log %a : memref<?xf32>
      tpal.yield %is_log : i1
    }
    // CHECK: tpal.view %arg2 weight %arg1 : memref<?xf32> make {
    %own = tpal.view %a weight %n : memref<?xf32> make {
    ^bb0(%work: index, %parent: memref<?xf32>):
      // CHECK: tpal.log_open %{{.*}} : memref<?xf32>
      %log = tpal.log_open %parent : memref<?xf32>
      tpal.yield %log : memref<?xf32>
    } merge {
    ^bb0(%view: memref<?xf32>, %parent: memref<?xf32>):
      // CHECK: tpal.log_close %{{.*}} into %{{.*}} : memref<?xf32>
      tpal.log_close %view into %parent : memref<?xf32>
      tpal.yield
    }
    // CHECK: tpal.defer %{{.*}} : memref<?xf32>, @add_to(%arg0, %{{.*}} : f32, memref<?xf32>) key %arg1 combiner @add
    tpal.defer %own : memref<?xf32>, @add_to(%x, %own : f32, memref<?xf32>) key %n combiner @add
    // CHECK: tpal.stolen
    %stolen = tpal.stolen
    // CHECK: tpal.thieves
    %thieves = tpal.thieves
  }
  return
}
