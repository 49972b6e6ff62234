// RUN: tpal-opt %s --tpal-lower-unsigned-tosa | FileCheck %s
// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(tosa-to-linalg))' \
// RUN:   | FileCheck %s --check-prefix=FAULT

// CHECK: arith.constant -56 : i8
// CHECK: arith.minui
// CHECK: arith.extui
// FAULT-NOT: arith.constant -56 : i8
// FAULT: arith.extsi
func.func @widen(%x: tensor<4xui8>) -> tensor<4xi32> {
  %y = tosa.clamp %x {min_val = 10 : ui8, max_val = 200 : ui8} : (tensor<4xui8>) -> tensor<4xui8>
  %z = tosa.cast %y : (tensor<4xui8>) -> tensor<4xi32>
  return %z : tensor<4xi32>
}
