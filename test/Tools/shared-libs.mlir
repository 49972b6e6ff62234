// RUN: clang -shared -fPIC %S/Inputs/twice.c -o %t.so
// RUN: env TPAL_NUM_THREADS=3 TPAL_HEARTBEAT=every:2 TPAL_STATS=1 \
// RUN:   tpal-run %s --shared-libs=%t.so 2>&1 | FileCheck %s
// A name without a slash may be in the current folder.
// RUN: rm -rf %t && mkdir %t && cp %t.so %t/twice.so && cd %t
// RUN: env TPAL_NUM_THREADS=3 TPAL_HEARTBEAT=every:2 TPAL_STATS=1 \
// RUN:   tpal-run %s --shared-libs=twice.so 2>&1 | FileCheck %s

// A parallel loop calls C, which calls back into another parallel loop.

func.func private @twice((i64) -> i64, i64) -> i64

func.func private @triangle(%x: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i64
  %n = arith.index_cast %x : i64 to index
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%k0) -> i64 {
    %term = arith.index_cast %i : index to i64
    scf.reduce(%term : i64) {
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
  %c300 = arith.constant 300 : index
  %k0 = arith.constant 0 : i64
  %triangle = func.constant @triangle : (i64) -> i64
  %r = scf.parallel (%i) = (%c0) to (%c300) step (%c1) init (%k0) -> i64 {
    %x = arith.index_cast %i : index to i64
    %y = func.call @twice(%triangle, %x) : ((i64) -> i64, i64) -> i64
    scf.reduce(%y : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %both = arith.addi %lhs, %rhs : i64
      scf.reduce.return %both : i64
    }
  }
  // CHECK: 59740886205
  // CHECK: promotions={{[1-9]}}
  vector.print %r : i64
  return
}
