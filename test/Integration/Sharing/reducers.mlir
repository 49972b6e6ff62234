// RUN: tpal-opt %s --tpal-share-outputs --verify-diagnostics -o /dev/null
// RUN: %run_everywhere %s

// Updates in nested loops, in callees and in a recursion, by combiners that do
// and do not commute. No loop stays serial.

!bins = memref<?xindex>

func.func private @show(%bins: !bins) {
  %c0 = arith.constant 0 : index
  %three = vector.load %bins[%c0] : !bins, vector<3xindex>
  vector.print %three : vector<3xindex>
  linalg.fill ins(%c0 : index) outs(%bins : !bins)
  return
}

func.func private @count(%i: index, %bins: !bins) attributes {no_inline} {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %k = arith.remui %i, %c3 : index
  tpal.update %c1, %bins[%k] : !bins by arith.addi
  return
}

// The combiner has no identity.
func.func private @note_last(%i: index, %bins: !bins) attributes {no_inline} {
  %c3 = arith.constant 3 : index
  %k = arith.remui %i, %c3 : index
  tpal.update %i, %bins[%k] : !bins by {
  ^bb0(%earlier: index, %later: index):
    tpal.yield %later : index
  }
  return
}

func.func private @visit(%begin: index, %end: index, %counts: !bins, %last: !bins) {
  %c1 = arith.constant 1 : index
  %size = arith.subi %end, %begin : index
  %is_leaf = arith.cmpi eq, %size, %c1 : index
  scf.if %is_leaf {
    func.call @count(%begin, %counts) : (index, !bins) -> ()
    func.call @note_last(%begin, %last) : (index, !bins) -> ()
  } else {
    %half = arith.shrui %size, %c1 : index
    %middle = arith.addi %begin, %half : index
    tpal.par {
      func.call @visit(%begin, %middle, %counts, %last) : (index, index, !bins, !bins) -> ()
    }, {
      func.call @visit(%middle, %end, %counts, %last) : (index, index, !bins, !bins) -> ()
    }
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %n = arith.constant 400 : index
  %many = arith.constant 10000 : index
  // Too large for a private copy in a small task.
  %size = arith.constant 100000 : index
  %counts = memref.alloc(%size) : !bins
  %last = memref.alloc(%c3) : !bins
  linalg.fill ins(%c0 : index) outs(%counts : !bins)
  linalg.fill ins(%c0 : index) outs(%last : !bins)

  // CHECK: ( 26733, 26600, 26467 )
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.parallel (%j) = (%c0) to (%i) step (%c1) {
      func.call @count(%j, %counts) : (index, !bins) -> ()
    }
  }
  call @show(%counts) : (!bins) -> ()

  // CHECK-NEXT: ( 9999, 9997, 9998 )
  scf.parallel (%i) = (%c0) to (%many) step (%c1) {
    func.call @note_last(%i, %last) : (index, !bins) -> ()
  }
  call @show(%last) : (!bins) -> ()

  // CHECK-NEXT: ( 3334, 3333, 3333 )
  // CHECK-NEXT: ( 9999, 9997, 9998 )
  call @visit(%c0, %many, %counts, %last) : (index, index, !bins, !bins) -> ()
  call @show(%counts) : (!bins) -> ()
  call @show(%last) : (!bins) -> ()

  // CHECK-NEXT: ( 1, 2, 3 )
  scf.parallel (%i) = (%c1) to (%many) step (%c1) {
    %before = arith.subi %i, %c1 : index
    %k = arith.remui %before, %c3 : index
    tpal.update %i, %last[%k] : !bins identity(0 : index) by {
    ^bb0(%earlier: index, %later: index):
      %zero = arith.constant 0 : index
      %is_empty = arith.cmpi eq, %earlier, %zero : index
      %first = arith.select %is_empty, %later, %earlier : index
      tpal.yield %first : index
    }
  }
  call @show(%last) : (!bins) -> ()

  // CHECK-NEXT: ( 33339, 33338, 33338 )
  %one = arith.constant 1 : i64
  %fives = arith.constant dense<5> : vector<3xi64>
  %atomic = memref.alloca() : memref<3xi64>
  vector.store %fives, %atomic[%c0] : memref<3xi64>, vector<3xi64>
  scf.parallel (%i) = (%c0) to (%size) step (%c1) {
    %k = arith.remui %i, %c3 : index
    %unused = memref.atomic_rmw addi %one, %atomic[%k] : (i64, memref<3xi64>) -> i64
  }
  %three = vector.load %atomic[%c0] : memref<3xi64>, vector<3xi64>
  vector.print %three : vector<3xi64>
  memref.dealloc %counts : !bins
  memref.dealloc %last : !bins
  return
}
