// RUN: tpal-compile %s --mcpu=znver5 --emit=asm -o - | FileCheck %s
// RUN: tpal-opt %s --tpal-annotate=mcpu=znver5 | FileCheck %s --check-prefix=FAST
// RUN: tpal-opt %s --tpal-annotate=mcpu=znver3 | FileCheck %s --check-prefix=SLOW
// RUN: tpal-opt %s --tpal-annotate='mcpu=znver5 strict' | FileCheck %s --check-prefix=SLOW

// LLVM would gather each column of the five rows.
// CHECK-LABEL: {{^}}nearest:
// CHECK-NOT:     vpgather
func.func @nearest(%point: memref<34xi32>, %centres: memref<5x34xi32>) -> i32 {
  %worst = arith.constant 0x7FFFFFFF : i32
  %zero = arith.constant 0 : i32
  %least = affine.for %c = 0 to 5 iter_args(%best = %worst) -> i32 {
    %distance = affine.for %f = 0 to 34 iter_args(%sum = %zero) -> i32 {
      %own = memref.load %point[%f] : memref<34xi32>
      %central = memref.load %centres[%c, %f] : memref<5x34xi32>
      %gap = arith.subi %own, %central : i32
      %square = arith.muli %gap, %gap : i32
      %next = arith.addi %sum, %square : i32
      affine.yield %next : i32
    }
    %less = arith.minsi %best, %distance : i32
    affine.yield %less : i32
  }
  return %least : i32
}

// LLVM would gather the lanes of the sum, which are a row apart.
// CHECK:       {{^}}norms
// CHECK-NOT:     vgather
func.func @norms(%n: index, %points: memref<?x?xf64>) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f64
  %sum = scf.parallel (%row) = (%c0) to (%n) step (%c1) init (%zero) -> f64 {
    %x = memref.load %points[%row, %c0] : memref<?x?xf64>
    %y = memref.load %points[%row, %c1] : memref<?x?xf64>
    %z = memref.load %points[%row, %c2] : memref<?x?xf64>
    %xx = arith.mulf %x, %x : f64
    %plane = math.fma %y, %y, %xx : f64
    %space = math.fma %z, %z, %plane : f64
    %root = math.sqrt %space : f64
    scf.reduce(%root : f64) {
    ^bb0(%lhs: f64, %rhs: f64):
      %both = arith.addf %lhs, %rhs : f64
      scf.reduce.return %both : f64
    }
  }
  return %sum : f64
}

// With fast gathers, shorter rows are summed in lanes.
// CHECK:       {{^}}sparse_rows
// CHECK:         vgather
// FAST:        tpal.order = array<i64: 8, {{.*}}, 16>
// SLOW:        tpal.order = array<i64: 8, {{.*}}, 128>
func.func @sparse_rows(%n: index, %starts: memref<?xindex>, %columns: memref<?xindex>,
                       %entries: memref<?xf64>, %x: memref<?xf64>, %y: memref<?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  scf.parallel (%row) = (%c0) to (%n) step (%c1) {
    %next = arith.addi %row, %c1 : index
    %begin = memref.load %starts[%row] : memref<?xindex>
    %end = memref.load %starts[%next] : memref<?xindex>
    %sum = scf.parallel (%k) = (%begin) to (%end) step (%c1) init (%zero) -> f64 {
      %column = memref.load %columns[%k] : memref<?xindex>
      %factor = memref.load %x[%column] : memref<?xf64>
      %entry = memref.load %entries[%k] : memref<?xf64>
      %value = arith.mulf %factor, %entry : f64
      scf.reduce(%value : f64) {
      ^bb0(%lhs: f64, %rhs: f64):
        %both = arith.addf %lhs, %rhs : f64
        scf.reduce.return %both : f64
      }
    }
    memref.store %sum, %y[%row] : memref<?xf64>
  }
  return
}
