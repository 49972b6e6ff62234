// RUN: tpal-opt %s --tpal-parallelize --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=tpal.wanted --implicit-check-not=tpal.guard

// What is proved, and what is left to a test. None of these gets a remark.

!v = memref<?xi64>
!view = memref<?xi64, strided<[1], offset: ?>>
!m = memref<?x?xi64>

// CHECK-LABEL: @own_element
// CHECK:       scf.parallel
func.func @own_element(%a: !v, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    tpal.wanted
    %x = memref.load %a[%i] : !v
    %y = arith.muli %x, %x : i64
    memref.store %y, %a[%i] : !v
  }
  return
}

// CHECK-LABEL: @two_arguments
// CHECK:       scf.parallel
// CHECK:       tpal.guard
// CHECK:       tpal.overlap
func.func @two_arguments(%a: !v, %b: !v, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c1 to %n step %c1 {
    tpal.wanted
    %left = arith.subi %i, %c1 : index
    %x = memref.load %a[%left] : !v
    memref.store %x, %b[%i] : !v
  }
  return
}

// CHECK-LABEL: @flat_rows
// CHECK:       scf.parallel
// CHECK:       scf.for
func.func @flat_rows(%a: !v, %m: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %m step %c1 {
    tpal.wanted
    scf.for %j = %c0 to %n step %c1 {
      %row = arith.muli %i, %n : index
      %k = arith.addi %row, %j : index
      %x = arith.index_cast %j : index to i64
      memref.store %x, %a[%k] : !v
    }
  }
  return
}

// The rows are apart only if they are no longer than their pitch.
// CHECK-LABEL: @pitched_rows
// CHECK:       scf.parallel
// CHECK:       tpal.guard
func.func @pitched_rows(%a: !v, %m: index, %n: index, %pitch: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %m step %c1 {
    tpal.wanted
    scf.for %j = %c0 to %n step %c1 {
      %row = arith.muli %i, %pitch : index
      %k = arith.addi %row, %j : index
      %x = arith.index_cast %j : index to i64
      memref.store %x, %a[%k] : !v
    }
  }
  return
}

// CHECK-LABEL: @red_black
// CHECK:       scf.parallel
func.func @red_black(%a: !v, %colour: index, %n: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %colour to %n step %c2 {
    tpal.wanted
    %left = arith.subi %i, %c1 : index
    %right = arith.addi %i, %c1 : index
    %x = memref.load %a[%left] : !v
    %y = memref.load %a[%right] : !v
    %sum = arith.addi %x, %y : i64
    memref.store %sum, %a[%i] : !v
  }
  return
}

// CHECK-LABEL: @any_step
// CHECK:       scf.parallel
// CHECK:       tpal.guard
func.func @any_step(%a: !v, %step: index, %n: index) {
  %c1 = arith.constant 1 : index
  scf.for %i = %c1 to %n step %step {
    tpal.wanted
    %left = arith.subi %i, %c1 : index
    %x = memref.load %a[%left] : !v
    memref.store %x, %a[%i] : !v
  }
  return
}

// CHECK-LABEL: @triangle
// CHECK:       scf.parallel
func.func @triangle(%d: !m, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    tpal.wanted
    scf.for %j = %c0 to %i step %c1 {
      %x = memref.load %d[%j, %i] : !m
      memref.store %x, %d[%i, %j] : !m
    }
  }
  return
}

func.func private @number(%part: !view) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %part, %c0 : !view
  scf.for %j = %c0 to %n step %c1 {
    %x = arith.index_cast %j : index to i64
    memref.store %x, %part[%j] : !view
  }
  return
}

// CHECK-LABEL: @rows_in_callee
// CHECK:       scf.parallel
// CHECK:       call @number
func.func @rows_in_callee(%a: !m, %m: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %m step %c1 {
    tpal.wanted
    %row = memref.subview %a[%i, 0] [1, %n] [1, 1] : !m to !view
    func.call @number(%row) : (!view) -> ()
  }
  return
}

// CHECK-LABEL: @blocks_in_callee
// CHECK:       scf.parallel
// CHECK:       call @number
func.func @blocks_in_callee(%a: !v, %n: index, %block: index) {
  %c0 = arith.constant 0 : index
  scf.for %i = %c0 to %n step %block {
    tpal.wanted
    %rest = arith.subi %n, %i : index
    %size = arith.minsi %rest, %block : index
    %part = memref.subview %a[%i] [%size] [1] : !v to !view
    func.call @number(%part) : (!view) -> ()
  }
  return
}

// CHECK-LABEL: @segments
// CHECK:       scf.parallel
// CHECK:       tpal.guard
// CHECK:       scf.for
// CHECK:       tpal.yield
func.func @segments(%a: !v, %starts: memref<?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    tpal.wanted
    %next = arith.addi %i, %c1 : index
    %begin = memref.load %starts[%i] : memref<?xindex>
    %end = memref.load %starts[%next] : memref<?xindex>
    %size = arith.subi %end, %begin : index
    %part = memref.subview %a[%begin] [%size] [1] : !v to !view
    func.call @number(%part) : (!view) -> ()
  }
  return
}

// CHECK-LABEL: @halves
// CHECK:       tpal.par
func.func @halves(%a: !view) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %n = memref.dim %a, %c0 : !view
  %long = arith.cmpi sgt, %n, %c2 : index
  scf.if %long {
    %half = arith.divsi %n, %c2 : index
    %rest = arith.subi %n, %half : index
    %lower = memref.subview %a[0] [%half] [1] : !view to !view
    %upper = memref.subview %a[%half] [%rest] [1] : !view to !view
    tpal.par {
      tpal.wanted
      func.call @halves(%lower) : (!view) -> ()
    }, {
      func.call @halves(%upper) : (!view) -> ()
    }
  } else {
    func.call @number(%a) : (!view) -> ()
  }
  return
}

// CHECK-LABEL: @one_constant
// CHECK:       scf.parallel
func.func @one_constant(%seen: memref<64xi1>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c63 = arith.constant 63 : index
  %true = arith.constant true
  scf.for %i = %c0 to %n step %c1 {
    tpal.wanted
    %square = arith.muli %i, %i : index
    %k = arith.andi %square, %c63 : index
    memref.store %true, %seen[%k] : memref<64xi1>
  }
  return
}

// CHECK-LABEL: @slots
// CHECK:       scf.parallel
// CHECK:       memref.atomic_rmw
func.func @slots(%out: !v, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %counter = memref.alloca() : memref<i64>
  memref.store %zero, %counter[] : memref<i64>
  scf.for %i = %c0 to %n step %c1 {
    tpal.wanted
    %ticket = memref.atomic_rmw addi %one, %counter[] : (i64, memref<i64>) -> i64
    %slot = arith.index_cast %ticket : i64 to index
    %x = arith.index_cast %i : index to i64
    memref.store %x, %out[%slot] : !v
  }
  return
}

// CHECK-LABEL: @histogram
// CHECK:       scf.parallel
// CHECK:       tpal.guard
// CHECK:       tpal.update {{.*}} by arith.addi
func.func @histogram(%keys: memref<?xindex>, %counts: !v, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i64
  scf.for %i = %c0 to %n step %c1 {
    tpal.wanted
    %k = memref.load %keys[%i] : memref<?xindex>
    %count = memref.load %counts[%k] : !v
    %more = arith.addi %count, %one : i64
    memref.store %more, %counts[%k] : !v
  }
  return
}

// CHECK-LABEL: @sum
// CHECK:       scf.parallel
// CHECK:       scf.reduce
func.func @sum(%a: !v, %n: index, %start: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %start) -> i64 {
    tpal.wanted
    %x = memref.load %a[%i] : !v
    %next = arith.addi %sum, %x : i64
    scf.yield %next : i64
  }
  return %total : i64
}

// CHECK-LABEL: @running_sum
// CHECK:       scf.parallel
// CHECK:       tpal.scan {{.*}} by arith.addi
func.func @running_sum(%a: !v, %n: index, %start: i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 iter_args(%sum = %start) -> i64 {
    tpal.wanted
    %x = memref.load %a[%i] : !v
    %next = arith.addi %sum, %x : i64
    memref.store %next, %a[%i] : !v
    scf.yield %next : i64
  }
  return
}

// CHECK-LABEL: @filter
// CHECK:       scf.parallel
// CHECK:       tpal.guard
// CHECK:       tpal.scan
func.func @filter(%a: !v, %out: !v, %n: index, %limit: i64) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %length = scf.for %i = %c0 to %n step %c1 iter_args(%k = %c0) -> index {
    tpal.wanted
    %x = memref.load %a[%i] : !v
    %keep = arith.cmpi slt, %x, %limit : i64
    %next = scf.if %keep -> index {
      memref.store %x, %out[%k] : !v
      %more = arith.addi %k, %c1 : index
      scf.yield %more : index
    } else {
      scf.yield %k : index
    }
    scf.yield %next : index
  }
  return %length : index
}
