// RUN: tpal-opt %s --tpal-annotate --tpal-outline | FileCheck %s

func.func private @explore(index) -> i64

// Each branch accumulates, so LLVM finds that the second does nothing.
// CHECK-LABEL: func private @search.loop0.parallel
// CHECK:       tpal.loop {{.*}} iter_args(%[[PARTIAL:.*]] = %{{.*}})
// CHECK:         %[[NEXT:.*]] = scf.if
// CHECK:           %[[FOUND:.*]] = func.call @explore
// CHECK:           tpal.jtppt assoc_comm %[[PARTIAL]], %[[FOUND]]
// CHECK:         } else {
// CHECK:           tpal.jtppt assoc_comm %[[PARTIAL]], %c0_i64
// CHECK:         tpal.yield %[[NEXT]]
func.func @search(%n: index, %taken: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %total = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero) -> i64 {
    %is_free = arith.cmpi ne, %i, %taken : index
    %count = scf.if %is_free -> i64 {
      %found = func.call @explore(%i) : (index) -> i64
      scf.yield %found : i64
    } else {
      scf.yield %zero : i64
    }
    scf.reduce(%count : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %sum = arith.addi %lhs, %rhs : i64
      scf.reduce.return %sum : i64
    }
  }
  return %total : i64
}
