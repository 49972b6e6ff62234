// RUN: tpal-opt %s --tpal-expand-metadata --tpal-canonicalize | FileCheck %s
// RUN: not mlir-opt %s --expand-strided-metadata 2>&1 | FileCheck %s --check-prefix=FAULT

// FAULT: expected offsets to be non-negative

!reversed = memref<5xf32, strided<[-1], offset: 4>>
!none = memref<?xf32, strided<[-1], offset: ?>>

// CHECK-LABEL: @past_the_end
// CHECK: llvm.freeze
// CHECK: memref.reinterpret_cast {{.*}} to offset: [%
func.func @past_the_end(%a: !reversed, %size: index) -> !none {
  %c5 = arith.constant 5 : index
  %empty = memref.subview %a[%c5] [%size] [1] : !reversed to !none
  return %empty : !none
}

!part = memref<?xf32, strided<[1], offset: ?>>

// Upstream reads poison as an integer, so whether it crashes is down to chance.
// CHECK-LABEL: @poison_start
// CHECK-NOT: ub.poison
// CHECK: llvm.freeze
func.func @poison_start(%a: memref<8xf32>, %size: index) -> !part {
  %start = ub.poison : index
  %part = memref.subview %a[%start] [%size] [1] : memref<8xf32> to !part
  return %part : !part
}
