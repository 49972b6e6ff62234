// RUN: tpal-opt %s --tpal-protect-arguments | FileCheck %s

!four = tensor<4xf32>

// CHECK:      func private @writes.in_place(%arg0: tensor<4xf32>,
// CHECK:      func @writes(%arg0: tensor<4xf32> {bufferization.writable = false},
// CHECK-NEXT:   call @writes.in_place
func.func @writes(%x: !four, %i: index, %new: f32) -> !four {
  %y = tensor.insert %new into %x[%i] : !four
  return %y : !four
}

// CHECK:      func @reads(%arg0: tensor<4xf32> {bufferization.writable = false},
// CHECK-NEXT:   tensor.extract
func.func @reads(%x: !four, %i: index) -> f32 {
  %element = tensor.extract %x[%i] : !four
  return %element : f32
}

// CHECK:      func @calls(%arg0: tensor<4xf32> {bufferization.writable = true},
// CHECK-NEXT:   call @reads
// CHECK-NEXT:   call @writes.in_place
func.func @calls(%x: !four {bufferization.writable = true}, %i: index) -> !four {
  %element = call @reads(%x, %i) : (!four, index) -> f32
  %y = call @writes(%x, %i, %element) : (!four, index, f32) -> !four
  return %y : !four
}

// CHECK:      func @overwrites(
// CHECK-NEXT:   %[[NEW:.*]] = tensor.empty
// CHECK-NEXT:   linalg.exp ins(%arg0 : {{.*}}) outs(%[[NEW]] :
func.func @overwrites(%x: !four) -> !four {
  %y = linalg.exp ins(%x : !four) outs(%x : !four) -> !four
  return %y : !four
}
