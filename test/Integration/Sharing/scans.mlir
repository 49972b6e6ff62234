// RUN: tpal-opt %s --tpal-share-outputs --verify-diagnostics -o /dev/null
// RUN: %run_everywhere %s

// Scans and filters. Each line has the length of an output, and the sum of its
// elements times their places, which tells their order. No loop stays serial.

!list = memref<?xindex>

func.func private @show(%list: !list, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %c0) -> index {
    %x = memref.load %list[%i] : !list
    %weighted = arith.muli %x, %i : index
    %next = arith.addi %sum, %weighted : index
    scf.yield %next : index
  }
  %both = vector.from_elements %n, %total : vector<2xindex>
  vector.print %both : vector<2xindex>
  return
}

func.func private @take(%cell: memref<index>) -> index {
  %c0 = arith.constant 0 : index
  %value = memref.load %cell[] : memref<index>
  memref.store %c0, %cell[] : memref<index>
  return %value : index
}

// Lists the nodes of a binary heap, in order.
func.func private @walk(%node: index, %n: index, %out: !list, %length: memref<index>) {
  %c1 = arith.constant 1 : index
  %exists = arith.cmpi ult, %node, %n : index
  scf.if %exists {
    %left = arith.shli %node, %c1 : index
    %right = arith.addi %left, %c1 : index
    tpal.par {
      func.call @walk(%left, %n, %out, %length) : (index, index, !list, memref<index>) -> ()
    }, {
      tpal.append %node to %out at %length[] : !list at memref<index>
      func.call @walk(%right, %n, %out, %length) : (index, index, !list, memref<index>) -> ()
    }
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %c1000 = arith.constant 1000 : index
  %n = arith.constant 50000 : index
  %a = memref.alloc(%n) : !list
  %b = memref.alloc(%n) : !list
  %cell = memref.alloca() : memref<index>
  memref.store %c0, %cell[] : memref<index>

  // CHECK:      ( 50000, 124991249974998 )
  // CHECK-NEXT: ( 50000, 124994999950002 )
  // CHECK-NEXT: 149997
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %x = arith.remui %i, %c7 : index
    %before, %after = tpal.scan %x, %cell[] : memref<index> by arith.addi
    memref.store %before, %a[%i] : !list
    memref.store %after, %b[%i] : !list
  }
  call @show(%a, %n) : (!list, index) -> ()
  call @show(%b, %n) : (!list, index) -> ()
  %total = call @take(%cell) : (memref<index>) -> index
  vector.print %total : index

  // The last value that is not zero, by a combiner that does not commute.
  // CHECK-NEXT: ( 50000, 41664791700000 )
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %square = arith.muli %i, %i : index
    %x = arith.andi %square, %c3 : index
    %y = arith.muli %x, %i : index
    %before, %after = tpal.scan %y, %cell[] : memref<index> by {
    ^bb0(%earlier: index, %later: index):
      %zero = arith.constant 0 : index
      %is_gap = arith.cmpi eq, %later, %zero : index
      %last = arith.select %is_gap, %earlier, %later : index
      tpal.yield %last : index
    }
    memref.store %after, %a[%i] : !list
  }
  call @show(%a, %n) : (!list, index) -> ()
  call @take(%cell) : (memref<index>) -> index

  // Two outputs.
  // CHECK-NEXT: ( 21429, 7652678550510 )
  // CHECK-NEXT: ( 21429, 229604592 )
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %x = arith.remui %i, %c7 : index
    %keep = arith.cmpi ult, %x, %c3 : index
    scf.if %keep {
      tpal.append %i, %x to %a, %b at %cell[] : !list, !list at memref<index>
    }
  }
  %kept = call @take(%cell) : (memref<index>) -> index
  call @show(%a, %kept) : (!list, index) -> ()
  call @show(%b, %kept) : (!list, index) -> ()

  // Beside a reducer that shows in which order the iterations ran.
  // CHECK-NEXT: ( 1000, 24808333500 )
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    tpal.append %i to %a at %cell[] : !list at memref<index>
    %k = arith.remui %i, %c1000 : index
    tpal.update %i, %b[%k] : !list by {
    ^bb0(%earlier: index, %later: index):
      tpal.yield %later : index
    }
  }
  call @take(%cell) : (memref<index>) -> index
  call @show(%b, %c1000) : (!list, index) -> ()

  // Several items in an iteration.
  // CHECK-NEXT: ( 44850, 242337243746 )
  %rows = arith.constant 300 : index
  scf.parallel (%i) = (%c0) to (%rows) step (%c1) {
    scf.parallel (%j) = (%c0) to (%i) step (%c1) {
      %x = arith.xori %i, %j : index
      tpal.append %x to %a at %cell[] : !list at memref<index>
    }
  }
  %pairs = call @take(%cell) : (memref<index>) -> index
  call @show(%a, %pairs) : (!list, index) -> ()

  // CHECK-NEXT: ( 49999, 30258408007252 )
  call @walk(%c1, %n, %a, %cell) : (index, index, !list, memref<index>) -> ()
  %nodes = call @take(%cell) : (memref<index>) -> index
  call @show(%a, %nodes) : (!list, index) -> ()
  memref.dealloc %a : !list
  memref.dealloc %b : !list
  return
}
