// RUN: tpal-opt %s --tpal-input-pipeline | FileCheck %s

// Checks come between the ops, which fuse all the same.
// CHECK:     tpal.check
// CHECK:     scf.parallel
// CHECK:       arith.addi
// CHECK:       tpal.check {{.*}}division by zero
// CHECK:       arith.divui
// CHECK-NOT: scf.parallel
func.func @chain(%x: tensor<?xi32>, %y: tensor<?xi32>, %z: tensor<?xi32>) -> tensor<?xi32> {
  %sum = arith.addi %x, %y : tensor<?xi32>
  %quotient = arith.divui %sum, %z : tensor<?xi32>
  return %quotient : tensor<?xi32>
}
