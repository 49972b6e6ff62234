// RUN: tpal-run %s | FileCheck %s
// RUN: tpal-run %s --serial | FileCheck %s

// A row outlives its function, and a resize keeps the reference to it.
// CHECK:      {{^}}1{{$}}
// CHECK-NEXT: {{^}}42{{$}}

func.func private @keep_row(%list: memref<13xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %answer = arith.constant 42 : i64
  %row = memref.alloc(%c2) : memref<?xi64>
  memref.store %answer, %row[%c1] : memref<?xi64>
  %reference, %address = tpal.hold %row : memref<?xi64>
  memref.dealloc %row : memref<?xi64>
  tpal.resize %list[0] to %c2 of i64 : memref<13xi64>
  %words = tpal.part %list[0] : memref<13xi64> to memref<?xi64>
  memref.store %reference, %words[%c0] : memref<?xi64>
  memref.store %address, %words[%c1] : memref<?xi64>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %many = arith.constant 100000 : index
  %list = tpal.container width 2 references 0 : memref<13xi64>
  call @keep_row(%list) : (memref<13xi64>) -> ()
  tpal.resize %list[0] to %many of i64 : memref<13xi64>
  %words = tpal.part %list[0] : memref<13xi64> to memref<?xi64>
  %reference = memref.load %words[%c0] : memref<?xi64>
  %address = memref.load %words[%c1] : memref<?xi64>
  %row = tpal.fetch %reference at %address [%c2] by [%c1] : memref<?xi64>
  %held = tpal.is_held %row : memref<?xi64>
  vector.print %held : i1
  tpal.release %reference
  %answer = memref.load %row[%c1] : memref<?xi64>
  vector.print %answer : i64
  return
}
