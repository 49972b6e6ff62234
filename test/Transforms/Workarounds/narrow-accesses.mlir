// RUN: tpal-run %s | FileCheck %s
// RUN: cat %s | %run_stock | FileCheck %s --check-prefix=FAULT

memref.global @flags : memref<4xi1> = dense<[false, true, true, false]>
memref.global @nibbles : memref<4xi4> = dense<[1, 2, 3, 4]>

func.func @main() {
  %c0 = arith.constant 0 : index

  // CHECK: ( 0, 1, 1, 0 )
  // FAULT: ( 0, 0, 0, 0 )
  %flags = memref.get_global @flags : memref<4xi1>
  %all = vector.load %flags[%c0] : memref<4xi1>, vector<4xi1>
  vector.print %all : vector<4xi1>

  // CHECK-NEXT: ( 2, 3, 4, 7 )
  %c1 = arith.constant 1 : index
  %pad = arith.constant 7 : i4
  %nibbles = memref.get_global @nibbles : memref<4xi4>
  %rest = vector.transfer_read %nibbles[%c1], %pad : memref<4xi4>, vector<4xi4>
  vector.print %rest : vector<4xi4>

  // The mask leaves the last element alone.
  // CHECK-NEXT: ( 1, 3, 4, 4 )
  vector.maskedstore %nibbles[%c0], %all, %rest : memref<4xi4>, vector<4xi1>, vector<4xi4>
  %stored = vector.load %nibbles[%c0] : memref<4xi4>, vector<4xi4>
  vector.print %stored : vector<4xi4>
  return
}
