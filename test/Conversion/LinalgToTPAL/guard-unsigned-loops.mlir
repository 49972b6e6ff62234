// RUN: tpal-opt %s --tpal-input-pipeline | FileCheck %s

// CHECK-LABEL: @large_step
// CHECK:         scf.while
// CHECK:           arith.cmpi ult
// CHECK:           arith.addi %{{.*}}, %c-126_i8
func.func @large_step(%lower: i8, %x: i8) -> i8 {
  %upper = arith.constant 125 : i8
  %step = arith.constant 130 : i8
  %result = scf.for unsigned %i = %lower to %upper step %step iter_args(%acc = %x) -> i8 : i8 {
    %next = arith.muli %acc, %i : i8
    scf.yield %next : i8
  }
  return %result : i8
}

// CHECK-LABEL: @small_step
// CHECK:         scf.for unsigned
func.func @small_step(%lower: i8, %upper: i8) {
  %step = arith.constant 127 : i8
  scf.for unsigned %i = %lower to %upper step %step : i8 {
    vector.print %i : i8
  }
  return
}
