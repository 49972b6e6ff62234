// RUN: tpal-run %s | FileCheck %s
// RUN: cat %s | %run_stock -O0 | FileCheck %s
// RUN: cat %s | sed 's/call @unpack.*/vector.step : vector<8xindex>/; /print %back/d' \
// RUN:   | %run_stock -O3 | FileCheck %s --check-prefix=FAULT

// The lanes are constants only once LLVM has inlined the function.
// CHECK:      ( 119, 57, 5 )
// CHECK-NEXT: ( 7, 6, 5, 4, 3, 2, 1, 0 )
// FAULT-NOT:  ( 119, 57, 5 )
// FAULT:      (

func.func @pack(%wide: vector<8xi32>) -> vector<3xi8> {
  %narrow = arith.trunci %wide : vector<8xi32> to vector<8xi3>
  %bytes = vector.bitcast %narrow : vector<8xi3> to vector<3xi8>
  return %bytes : vector<3xi8>
}

func.func @unpack(%bytes: vector<3xi8>) -> vector<8xi32> {
  %narrow = vector.bitcast %bytes : vector<3xi8> to vector<8xi3>
  %wide = arith.extui %narrow : vector<8xi3> to vector<8xi32>
  return %wide : vector<8xi32>
}

func.func @main() {
  %digits = arith.constant dense<[7, 6, 5, 4, 3, 2, 1, 0]> : vector<8xi32>
  %bytes = call @pack(%digits) : (vector<8xi32>) -> vector<3xi8>
  vector.print %bytes : vector<3xi8>
  %back = call @unpack(%bytes) : (vector<3xi8>) -> vector<8xi32>
  vector.print %back : vector<8xi32>
  return
}
