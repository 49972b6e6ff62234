// RUN: tpal-opt %s --tpal-parallelize --verify-diagnostics | FileCheck %s --check-prefix=IR
// RUN: %run_everywhere %s

// No branch is promised, and each works on views that its caller has cut.

!view = memref<?xi64, strided<[1], offset: ?>>

func.func private @count_below(%items: !view, %value: i64) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %items, %c0 : !view
  %bounds:2 = scf.while (%low = %c0, %high = %n) : (index, index) -> (index, index) {
    %more = arith.cmpi slt, %low, %high : index
    scf.condition(%more) %low, %high : index, index
  } do {
  ^bb0(%low: index, %high: index):
    %both = arith.addi %low, %high : index
    %middle = arith.shrsi %both, %c1 : index
    %item = memref.load %items[%middle] : !view
    %below = arith.cmpi slt, %item, %value : i64
    %past = arith.addi %middle, %c1 : index
    %next_low = arith.select %below, %past, %low : index
    %next_high = arith.select %below, %high, %middle : index
    scf.yield %next_low, %next_high : index, index
  }
  return %bounds#0 : index
}

// IR-LABEL: func.func private @merge
// IR:       tpal.par
func.func private @merge(%x: !view, %y: !view, %out: !view) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %nx = memref.dim %x, %c0 : !view
  %ny = memref.dim %y, %c0 : !view
  %swap = arith.cmpi slt, %nx, %ny : index
  %a = arith.select %swap, %y, %x : !view
  %b = arith.select %swap, %x, %y : !view
  %na = memref.dim %a, %c0 : !view
  %nb = memref.dim %b, %c0 : !view
  %is_copy = arith.cmpi eq, %nb, %c0 : index
  scf.if %is_copy {
    memref.copy %a, %out : !view to !view
  } else {
    %i = arith.shrsi %na, %c1 : index
    %pivot = memref.load %a[%i] : !view
    %j = func.call @count_below(%b, %pivot) : (!view, i64) -> index
    %k = arith.addi %i, %j : index
    memref.store %pivot, %out[%k] : !view
    tpal.par {
      tpal.wanted
      %a0 = memref.subview %a[0] [%i] [1] : !view to !view
      %b0 = memref.subview %b[0] [%j] [1] : !view to !view
      %out0 = memref.subview %out[0] [%k] [1] : !view to !view
      func.call @merge(%a0, %b0, %out0) : (!view, !view, !view) -> ()
    }, {
      %i1 = arith.addi %i, %c1 : index
      %k1 = arith.addi %k, %c1 : index
      %ma = arith.subi %na, %i1 : index
      %mb = arith.subi %nb, %j : index
      %m = arith.addi %ma, %mb : index
      %a1 = memref.subview %a[%i1] [%ma] [1] : !view to !view
      %b1 = memref.subview %b[%j] [%mb] [1] : !view to !view
      %out1 = memref.subview %out[%k1] [%m] [1] : !view to !view
      func.call @merge(%a1, %b1, %out1) : (!view, !view, !view) -> ()
    }
  }
  return
}

// IR-LABEL: func.func private @sort_into
// IR:       tpal.par
func.func private @sort_into(%scratch: !view, %out: !view) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %out, %c0 : !view
  %long = arith.cmpi sgt, %n, %c1 : index
  scf.if %long {
    %half = arith.shrsi %n, %c1 : index
    %rest = arith.subi %n, %half : index
    %out0 = memref.subview %out[0] [%half] [1] : !view to !view
    %out1 = memref.subview %out[%half] [%rest] [1] : !view to !view
    %scratch0 = memref.subview %scratch[0] [%half] [1] : !view to !view
    %scratch1 = memref.subview %scratch[%half] [%rest] [1] : !view to !view
    tpal.par {
      tpal.wanted
      func.call @sort_into(%out0, %scratch0) : (!view, !view) -> ()
    }, {
      func.call @sort_into(%out1, %scratch1) : (!view, !view) -> ()
    }
    func.call @merge(%scratch0, %scratch1, %out) : (!view, !view, !view) -> ()
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 20011 : index
  %stride = arith.constant 7919 : index
  %items = memref.alloc(%n) : memref<?xi64>
  %scratch = memref.alloc(%n) : memref<?xi64>
  scf.for %i = %c0 to %n step %c1 {
    %far = arith.muli %i, %stride : index
    %k = arith.remui %far, %n : index
    %x = arith.index_cast %k : index to i64
    memref.store %x, %items[%i] : memref<?xi64>
    memref.store %x, %scratch[%i] : memref<?xi64>
  }
  %from = memref.cast %scratch : memref<?xi64> to !view
  %to = memref.cast %items : memref<?xi64> to !view
  call @sort_into(%from, %to) : (!view, !view) -> ()
  %in_place = scf.for %i = %c0 to %n step %c1 iter_args(%count = %c0) -> index {
    %x = memref.load %items[%i] : memref<?xi64>
    %k = arith.index_cast %x : i64 to index
    %is_right = arith.cmpi eq, %k, %i : index
    %one = arith.index_castui %is_right : i1 to index
    %next = arith.addi %count, %one : index
    scf.yield %next : index
  }
  // CHECK: 20011
  vector.print %in_place : index
  memref.dealloc %items : memref<?xi64>
  memref.dealloc %scratch : memref<?xi64>
  return
}
