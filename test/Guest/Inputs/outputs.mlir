// The kernels of outputs.c. Each fails in the iteration `bad`, if it has one.

!list = memref<?xindex>

// Adds, and counts its calls.
func.func private @add(index, index) -> index

func.func private @survive(%i: index, %bad: index) {
  %ok = arith.cmpi ne, %i, %bad : index
  cf.assert %ok, "told to"
  return
}

func.func @histogram(%bins: !list, %n: index, %bad: index) attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    func.call @survive(%i, %bad) : (index, index) -> ()
    tpal.update %c1, %bins[%i] : !list identity(0 : index) by {
    ^bb0(%a: index, %b: index):
      %sum = func.call @add(%a, %b) : (index, index) -> index
      tpal.yield %sum : index
    }
    tpal.update %c1, %bins[%c0] : !list identity(0 : index) by {
    ^bb0(%a: index, %b: index):
      %sum = func.call @add(%a, %b) : (index, index) -> index
      tpal.yield %sum : index
    }
  }
  return
}

func.func @scan(%out: !list, %n: index, %bad: index) attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %total = memref.alloca() : memref<index>
  memref.store %c0, %total[] : memref<index>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    func.call @survive(%i, %bad) : (index, index) -> ()
    %before, %after = tpal.scan %c1, %total[] : memref<index> by {
    ^bb0(%a: index, %b: index):
      %sum = func.call @add(%a, %b) : (index, index) -> index
      tpal.yield %sum : index
    }
    memref.store %before, %out[%i] : !list
  }
  return
}

func.func private @list(%begin: index, %end: index, %bad: index, %out: !list, %length: memref<index>) {
  %c1 = arith.constant 1 : index
  %size = arith.subi %end, %begin : index
  %is_leaf = arith.cmpi eq, %size, %c1 : index
  scf.if %is_leaf {
    func.call @survive(%begin, %bad) : (index, index) -> ()
    tpal.append %begin to %out at %length[] : !list at memref<index>
  } else {
    %half = arith.shrui %size, %c1 : index
    %middle = arith.addi %begin, %half : index
    tpal.par {
      func.call @list(%begin, %middle, %bad, %out, %length) : (index, index, index, !list, memref<index>) -> ()
    }, {
      func.call @list(%middle, %end, %bad, %out, %length) : (index, index, index, !list, memref<index>) -> ()
    }
  }
  return
}

func.func @filter(%out: !list, %n: index, %bad: index) attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %length = memref.alloca() : memref<index>
  memref.store %c0, %length[] : memref<index>
  call @list(%c0, %n, %bad, %out, %length) : (index, index, index, !list, memref<index>) -> ()
  return
}
