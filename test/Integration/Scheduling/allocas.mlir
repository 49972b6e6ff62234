// RUN: %run_everywhere %s

// Each iteration fills a large alloca, which its children read through an
// unranked memref. Together the allocas are far larger than the stack.

func.func private @total(%any: memref<*xi64>) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i64
  %row = memref.cast %any : memref<*xi64> to memref<?xi64>
  %n = memref.dim %row, %c0 : memref<?xi64>
  %r = scf.parallel (%j) = (%c0) to (%n) step (%c1) init (%k0) -> i64 {
    %again = memref.cast %any : memref<*xi64> to memref<?xi64>
    %x = memref.load %again[%j] : memref<?xi64>
    scf.reduce(%x : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %both = arith.addi %lhs, %rhs : i64
      scf.reduce.return %both : i64
    }
  }
  return %r : i64
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c150 = arith.constant 150 : index
  %c20000 = arith.constant 20000 : index
  %k0 = arith.constant 0 : i64
  %r = scf.parallel (%i) = (%c0) to (%c150) step (%c1) init (%k0) -> i64 {
    %small = memref.alloca() : memref<i64>
    %seed = arith.index_cast %i : index to i64
    memref.store %seed, %small[] : memref<i64>
    %n = arith.addi %i, %c20000 : index
    %row = memref.alloca(%n) : memref<?xi64>
    scf.parallel (%j) = (%c0) to (%n) step (%c1) {
      %s = memref.load %small[] : memref<i64>
      %x = arith.index_cast %j : index to i64
      %y = arith.xori %x, %s : i64
      memref.store %y, %row[%j] : memref<?xi64>
    }
    %any = memref.cast %row : memref<?xi64> to memref<*xi64>
    %sum = func.call @total(%any) : (memref<*xi64>) -> i64
    scf.reduce(%sum : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %both = arith.addi %lhs, %rhs : i64
      scf.reduce.return %both : i64
    }
  }
  vector.print %r : i64
  return
}

// CHECK:      30222902985
