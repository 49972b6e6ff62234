// RUN: %run_everywhere %s

// The partial results are buffers, and the combiner, which concatenates and
// frees them, holds a parallel loop of its own.

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1500 = arith.constant 1500 : index
  %k0 = arith.constant 0 : i64
  %k31 = arith.constant 31 : i64
  %empty = memref.alloc(%c0) : memref<?xi64>
  %all = scf.parallel (%i) = (%c0) to (%c1500) step (%c1) init (%empty) -> memref<?xi64> {
    %x = arith.index_cast %i : index to i64
    %one = memref.alloc(%c1) : memref<?xi64>
    memref.store %x, %one[%c0] : memref<?xi64>
    scf.reduce(%one : memref<?xi64>) {
    ^bb0(%a: memref<?xi64>, %b: memref<?xi64>):
      %n = memref.dim %a, %c0 : memref<?xi64>
      %m = memref.dim %b, %c0 : memref<?xi64>
      %size = arith.addi %n, %m : index
      %ab = memref.realloc %a(%size) : memref<?xi64> to memref<?xi64>
      scf.parallel (%j) = (%c0) to (%m) step (%c1) {
        %y = memref.load %b[%j] : memref<?xi64>
        %to = arith.addi %n, %j : index
        memref.store %y, %ab[%to] : memref<?xi64>
      }
      memref.dealloc %b : memref<?xi64>
      scf.reduce.return %ab : memref<?xi64>
    }
  }
  %length = memref.dim %all, %c0 : memref<?xi64>
  vector.print %length : index
  %hash = scf.for %i = %c0 to %length step %c1 iter_args(%h = %k0) -> i64 {
    %x = memref.load %all[%i] : memref<?xi64>
    %scaled = arith.muli %h, %k31 : i64
    %next = arith.addi %scaled, %x : i64
    scf.yield %next : i64
  }
  vector.print %hash : i64
  memref.dealloc %all : memref<?xi64>
  return
}

// CHECK:      1500
// CHECK-NEXT: 546023719799664366
