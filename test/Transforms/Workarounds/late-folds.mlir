// RUN: tpal-run %s | FileCheck %s
// RUN: mlir-opt %s --convert-scf-to-cf --convert-to-llvm | FileCheck %s --check-prefix=FAULT

// FAULT: arith.constant

// Only lowering the loop shows that its result is a cast. The metadata then
// folds in the midst of the conversion to LLVM, to constants that it never sees.

!any = memref<?xi64, strided<[?], offset: ?>>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %count, %view = scf.while (%i = %c0) : (index) -> (index, !any) {
    %buffer = memref.alloc() : memref<3xi64>
    %cast = memref.cast %buffer : memref<3xi64> to !any
    %more = arith.cmpi ult, %i, %c2 : index
    scf.condition(%more) %i, %cast : index, !any
  } do {
  ^bb0(%i: index, %old: !any):
    memref.dealloc %old : !any
    %next = arith.addi %i, %c1 : index
    scf.yield %next : index
  }
  %base, %offset, %size, %stride = memref.extract_strided_metadata %view
      : !any -> memref<i64>, index, index, index
  // CHECK: 0
  vector.print %offset : index
  // CHECK-NEXT: 3
  vector.print %size : index
  // CHECK-NEXT: 1
  vector.print %stride : index
  memref.dealloc %view : !any
  return
}
