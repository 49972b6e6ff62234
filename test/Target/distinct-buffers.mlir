// RUN: tpal-run %s --dump-llvm=%t.ll
// RUN: llvm-extract -S --rfunc='^apart.loop0.parallel' %t.ll | FileCheck %s --check-prefix=APART
// RUN: llvm-extract -S --rfunc='^aliased.loop0.parallel' %t.ll | FileCheck %s --check-prefix=ALIASED
// RUN: tpal-opt %s --tpal-pipeline 2>/dev/null | FileCheck %s --check-prefix=LIBRARY

// The accumulator in memory becomes a vector register only if LLVM knows, as it
// would after inlining the serial code, that %x and %sums are apart.
// APART: separate_storage
// APART: add <{{[0-9]+}} x i64>

// One caller passes the same buffer twice.
// ALIASED: define
// ALIASED-NOT: separate_storage

// A library's public functions may be given anything.
// LIBRARY: llvm.func @apart
// LIBRARY-NOT: separate_storage

func.func @apart(%x: memref<?x?xi64>, %sums: memref<?xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %sums, %c0 : memref<?xi64>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.for %j = %c0 to %n step %c1 {
      %value = memref.load %x[%i, %j] : memref<?x?xi64>
      %old = memref.load %sums[%i] : memref<?xi64>
      %new = arith.addi %old, %value : i64
      memref.store %new, %sums[%i] : memref<?xi64>
    }
  }
  return
}

func.func @aliased(%from: memref<?xi64>, %to: memref<?xi64>) {
  linalg.add ins(%from, %from : memref<?xi64>, memref<?xi64>)
      outs(%to : memref<?xi64>)
  return
}

func.func private @vector(%n: index) -> memref<?xi64> {
  %buffer = memref.alloc(%n) : memref<?xi64>
  return %buffer : memref<?xi64>
}

func.func @callers(%n: index) {
  %x = memref.alloc(%n, %n) : memref<?x?xi64>
  %a = call @vector(%n) : (index) -> memref<?xi64>
  %b = call @vector(%n) : (index) -> memref<?xi64>
  call @apart(%x, %a) : (memref<?x?xi64>, memref<?xi64>) -> ()
  call @aliased(%a, %b) : (memref<?xi64>, memref<?xi64>) -> ()
  call @aliased(%a, %a) : (memref<?xi64>, memref<?xi64>) -> ()
  return
}

func.func @main() {
  return
}
