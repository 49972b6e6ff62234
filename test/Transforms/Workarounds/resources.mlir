// RUN: tpal-run %s | FileCheck %s
// RUN: grep -v vector.print %s | mlir-opt --convert-to-llvm --reconcile-unrealized-casts \
// RUN:   | not mlir-translate --mlir-to-llvmir 2>&1 | FileCheck %s --check-prefix=FAULT

// FAULT: error: no known conversion for innermost element type

memref.global constant @mask : memref<3xi1> = dense_resource<mask>
memref.global constant @weights : memref<2xf8E5M2> = dense_resource<weights>

func.func @main() {
  %c0 = arith.constant 0 : index
  // CHECK: ( 0, 1, 1 )
  %mask = memref.get_global @mask : memref<3xi1>
  %flags = vector.load %mask[%c0] : memref<3xi1>, vector<3xi1>
  %numbers = arith.extui %flags : vector<3xi1> to vector<3xi32>
  vector.print %numbers : vector<3xi32>
  // CHECK-NEXT: ( 1, -2 )
  %weights = memref.get_global @weights : memref<2xf8E5M2>
  %narrow = vector.load %weights[%c0] : memref<2xf8E5M2>, vector<2xf8E5M2>
  vector.print %narrow : vector<2xf8E5M2>
  return
}

{-#
  dialect_resources: { builtin: { mask: "0x010000000001FF", weights: "0x010000003CC0" } }
#-}
