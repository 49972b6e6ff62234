// RUN: tpal-opt %s --tpal-linalg-to-parallel --canonicalize --verify-diagnostics | FileCheck %s

#id = affine_map<(i) -> (i)>
#none = affine_map<(i) -> ()>
#one = {indexing_maps = [#id, #none], iterator_types = ["reduction"]}
#two = {indexing_maps = [#id, #none, #none], iterator_types = ["reduction"]}

// CHECK-LABEL: @argmin
// CHECK:         scf.parallel {{.*}} -> !llvm.struct<(i32, i64)>
// CHECK:           scf.reduce(
// CHECK:             arith.cmpi ult
// CHECK-NOT:     scf.for
func.func @argmin(%in: memref<?xi32>, %min: memref<i32>, %at: memref<index>) {
  linalg.generic #two ins(%in : memref<?xi32>) outs(%min, %at : memref<i32>, memref<index>) {
  ^bb0(%x: i32, %best: i32, %where: index):
    %i = linalg.index 0 : index
    %less = arith.cmpi ult, %x, %best : i32
    %new_best = arith.minui %x, %best : i32
    %new_where = arith.select %less, %i, %where : index
    linalg.yield %new_best, %new_where : i32, index
  }
  return
}

// CHECK-LABEL: @float_max
// CHECK:         %[[RESULTS:.*]]:2 = scf.parallel {{.*}} -> (f32, i1)
// CHECK:           arith.cmpf uno
// CHECK:         scf.if %[[RESULTS]]#1
// CHECK-NEXT:      scf.for
// CHECK:         else
// CHECK-NEXT:      memref.store %[[RESULTS]]#0
func.func @float_max(%in: memref<?xf32>, %max: memref<f32>) {
  // expected-remark @below {{loop runs again in order on data that holds a NaN}}
  linalg.generic #one ins(%in : memref<?xf32>) outs(%max : memref<f32>) {
  ^bb0(%x: f32, %best: f32):
    %more = arith.cmpf ogt, %x, %best : f32
    %new = arith.select %more, %x, %best : f32
    linalg.yield %new : f32
  }
  return
}

// A choice that deals with NaNs itself needs no serial loop.
// CHECK-LABEL: @first_nan_wins
// CHECK:         scf.parallel {{.*}} -> f32
// CHECK-NOT:     scf.for
func.func @first_nan_wins(%in: memref<?xf32>, %max: memref<f32>) {
  linalg.generic #one ins(%in : memref<?xf32>) outs(%max : memref<f32>) {
  ^bb0(%x: f32, %best: f32):
    %no_less = arith.cmpf oge, %best, %x : f32
    %is_nan = arith.cmpf une, %best, %best : f32
    %keep = arith.ori %no_less, %is_nan : i1
    %new = arith.select %keep, %best, %x : f32
    linalg.yield %new : f32
  }
  return
}

// The position at which the last run of equal values starts.
// CHECK-LABEL: @not_associative
// CHECK-NOT:     scf.parallel
func.func @not_associative(%in: memref<?xi32>, %last: memref<i32>, %at: memref<index>) {
  // expected-remark @below {{the body is not known to be an associative reduction}}
  linalg.generic #two ins(%in : memref<?xi32>) outs(%last, %at : memref<i32>, memref<index>) {
  ^bb0(%x: i32, %previous: i32, %where: index):
    %i = linalg.index 0 : index
    %differs = arith.cmpi ne, %x, %previous : i32
    %new = arith.select %differs, %x, %previous : i32
    %new_where = arith.select %differs, %i, %where : index
    linalg.yield %new, %new_where : i32, index
  }
  return
}

// CHECK-LABEL: @counts_records
// CHECK-NOT:     scf.parallel
func.func @counts_records(%in: memref<?xi32>, %max: memref<i32>, %count: memref<i32>) {
  // expected-remark @below {{the body is not known to be an associative reduction}}
  linalg.generic #two ins(%in : memref<?xi32>) outs(%max, %count : memref<i32>, memref<i32>) {
  ^bb0(%x: i32, %best: i32, %records: i32):
    %more = arith.cmpi sgt, %x, %best : i32
    %new_best = arith.select %more, %x, %best : i32
    %increment = arith.extui %more : i1 to i32
    %new_records = arith.addi %records, %increment : i32
    linalg.yield %new_best, %new_records : i32, i32
  }
  return
}

// CHECK-LABEL: @mixed_signedness
// CHECK-NOT:     scf.parallel
func.func @mixed_signedness(%in: memref<?xi32>, %max: memref<i32>, %at: memref<index>) {
  // expected-remark @below {{the body is not known to be an associative reduction}}
  linalg.generic #two ins(%in : memref<?xi32>) outs(%max, %at : memref<i32>, memref<index>) {
  ^bb0(%x: i32, %best: i32, %where: index):
    %i = linalg.index 0 : index
    %more = arith.cmpi ugt, %x, %best : i32
    %new_best = arith.maxsi %x, %best : i32
    %new_where = arith.select %more, %i, %where : index
    linalg.yield %new_best, %new_where : i32, index
  }
  return
}
