// RUN: tpal-run %s | FileCheck %s --match-full-lines

// One condition picks either of two arrays, whose sizes may differ.

// CHECK:      2
// CHECK-NEXT: 2
// CHECK-NEXT: 7
// CHECK-NEXT: 5
// CHECK-NEXT: 5
// CHECK-NEXT: 9

func.func private @pick(%first: i1, %m: index, %n: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloca(%m) : memref<?xi32>
  %b = memref.alloca(%n) : memref<?xi32>
  %buffer = arith.select %first, %a, %b : memref<?xi32>
  %length = memref.dim %buffer, %c0 : memref<?xi32>
  vector.print %length : index

  %seven = arith.constant 7 : i32
  %nine = arith.constant 9 : i32
  %x = tensor.splat %seven[%m] : tensor<?xi32>
  %y = tensor.splat %nine[%n] : tensor<?xi32>
  %value = arith.select %first, %x, %y : tensor<?xi32>
  %size = tensor.dim %value, %c0 : tensor<?xi32>
  vector.print %size : index
  %last = arith.subi %size, %c1 : index
  %element = tensor.extract %value[%last] : tensor<?xi32>
  vector.print %element : i32
  return
}

func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  call @pick(%true, %c2, %c5) : (i1, index, index) -> ()
  call @pick(%false, %c2, %c5) : (i1, index, index) -> ()
  return
}
