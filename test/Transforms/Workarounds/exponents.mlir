// RUN: tpal-run %s | FileCheck %s --match-full-lines
// RUN: not mlir-opt %s --convert-math-to-llvm 2>&1 | FileCheck %s --check-prefix=FAULT

// FAULT: 'llvm.intr.powi' op operand #1 must be signless integer

func.func @powers(%x: f64, %wide: i64, %narrow: i8, %lanes: vector<2xi32>)
    attributes {no_inline} {
  // CHECK: 0.125
  %a = math.fpowi %x, %wide : f64, i64
  vector.print %a : f64
  // CHECK-NEXT: 0.25
  %b = math.fpowi %x, %narrow : f64, i8
  vector.print %b : f64
  // CHECK-NEXT: ( 27, 1 )
  %bases = arith.constant dense<3.0> : vector<2xf32>
  %c = math.fpowi %bases, %lanes : vector<2xf32>, vector<2xi32>
  vector.print %c : vector<2xf32>
  // The exponent is not cut to 32 bits, which would make it 0.
  // CHECK-NEXT: inf
  %huge = arith.constant 0x100000000 : i64
  %d = math.fpowi %x, %huge : f64, i64
  vector.print %d : f64
  return
}

func.func @main() {
  %x = arith.constant 2.0 : f64
  %wide = arith.constant -3 : i64
  %narrow = arith.constant -2 : i8
  %lanes = arith.constant dense<[3, 0]> : vector<2xi32>
  call @powers(%x, %wide, %narrow, %lanes) : (f64, i64, i8, vector<2xi32>) -> ()
  return
}
