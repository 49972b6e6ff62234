// RUN: tpal-run %s | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --one-shot-bufferize="bufferize-function-boundaries \
// RUN:     allow-return-allocs-from-loops function-boundary-type-conversion=identity-layout-map" \
// RUN:   | %run_stock | FileCheck %s --match-full-lines --check-prefix=FAULT

// Each function starts from tensors that hold 1, writes to one of them, and
// prints one that must not have changed.

!cell = tensor<1xi32>

func.func private @make(%number: i32) -> !cell {
  %cell = tensor.from_elements %number : !cell
  return %cell : !cell
}

func.func private @increment(%cell: !cell) -> !cell {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %old = tensor.extract %cell[%c0] : !cell
  %new = arith.addi %old, %one : i32
  %result = tensor.insert %new into %cell[%c0] : !cell
  return %result : !cell
}

func.func private @print(%cell: !cell) {
  %c0 = arith.constant 0 : index
  %number = tensor.extract %cell[%c0] : !cell
  vector.print %number : i32
  return
}

func.func private @twice(%cell: !cell) -> (!cell, !cell) {
  return %cell, %cell : !cell, !cell
}

// CHECK: 1
// FAULT: 2
func.func private @returned_twice() {
  %ones = arith.constant dense<1> : !cell
  %first, %second = call @twice(%ones) : (!cell) -> (!cell, !cell)
  %unused = call @increment(%second) : (!cell) -> !cell
  call @print(%first) : (!cell) -> ()
  return
}

// CHECK-NEXT: 1
// FAULT-NEXT: 2
func.func private @yielded_twice(%one: i32, %count: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ones = arith.constant dense<1> : !cell
  %first, %second = scf.for %i = %c0 to %count step %c1
      iter_args(%a = %ones, %b = %ones) -> (!cell, !cell) {
    %new = func.call @make(%one) : (i32) -> !cell
    scf.yield %new, %new : !cell, !cell
  }
  %unused = call @increment(%second) : (!cell) -> !cell
  call @print(%first) : (!cell) -> ()
  return
}

// CHECK-NEXT: 1
// FAULT-NEXT: 2
func.func private @yielded_from_outside(%one: i32) {
  %true = arith.constant true
  %false = arith.constant false
  %outer = call @make(%one) : (i32) -> !cell
  %first = call @make(%one) : (i32) -> !cell
  scf.while (%goes_on = %true, %cell = %first) : (i1, !cell) -> () {
    %unused = func.call @increment(%cell) : (!cell) -> !cell
    scf.condition(%goes_on)
  } do {
    scf.yield %false, %outer : i1, !cell
  }
  call @print(%outer) : (!cell) -> ()
  return
}

// CHECK-NEXT: 1
// FAULT-NEXT: 2
func.func private @switched(%one: i32, %choice: index) {
  %cell = call @make(%one) : (i32) -> !cell
  %chosen = scf.index_switch %choice -> !cell
  case 0 {
    %zero = arith.constant 0 : i32
    %zeros = func.call @make(%zero) : (i32) -> !cell
    scf.yield %zeros : !cell
  }
  case 1 {
    scf.yield %cell : !cell
  }
  default {
    %seven = arith.constant 7 : i32
    %sevens = func.call @make(%seven) : (i32) -> !cell
    scf.yield %sevens : !cell
  }
  %unused = call @increment(%chosen) : (!cell) -> !cell
  call @print(%cell) : (!cell) -> ()
  return
}

func.func @main() {
  %one = arith.constant 1 : i32
  %c1 = arith.constant 1 : index
  call @returned_twice() : () -> ()
  call @yielded_twice(%one, %c1) : (i32, index) -> ()
  call @yielded_from_outside(%one) : (i32) -> ()
  call @switched(%one, %c1) : (i32, index) -> ()
  return
}
