// RUN: tpal-opt %s --tpal-declare-independent --tpal-optimize-checks --canonicalize \
// RUN:   | FileCheck %s

// The loops keep their vectors.
// RUN: tpal-run %s --serial --dump-llvm=%t.ll
// RUN: for f in affine product domain; do llvm-extract -S --rfunc="^$f" %t.ll \
// RUN:   | FileCheck %s --check-prefix=VECTORS || exit 1; done
// VECTORS: store <{{[0-9]+}} x

// An iteration that really fails is reported.
// RUN: for case in affine product domain gather; do \
// RUN:   sed "s|// $case: ||" %s > %t.mlir && not tpal-run %t.mlir || exit 1; \
// RUN: done 2>&1 | FileCheck %s --check-prefix=FAILS
// FAILS: error: no element 1000
// FAILS: error: overflow at 256
// FAILS: error: negative
// FAILS: error: no entry 499

!v = memref<?xi32>

// CHECK-LABEL: @in_range
// CHECK-NOT:     tpal.check
func.func @in_range(%bytes: memref<?xi8>, %table: memref<256xi8>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 256 : index
  scf.for %i = %c0 to %n step %c1 {
    %byte = memref.load %bytes[%i] : memref<?xi8>
    %k = arith.index_castui %byte : i8 to index
    %ok = arith.cmpi ult, %k, %size : index
    tpal.check %ok, "never"
    %x = memref.load %table[%k] : memref<256xi8>
    memref.store %x, %bytes[%i] : memref<?xi8>
  }
  return
}

// CHECK-LABEL: @affine
// CHECK:         scf.if
// CHECK-NEXT:      scf.for
// CHECK-NOT:         tpal.check
// CHECK:         } else {
// CHECK-NEXT:      scf.for
// CHECK:             tpal.check
func.func @affine(%a: !v, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %a, %c0 : !v
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %ok = arith.cmpi ult, %i, %size : index
    tpal.check %ok, "no element {}"(%i)
    %x = arith.index_cast %i : index to i32
    memref.store %x, %a[%i] : !v
  }
  return
}

// CHECK-LABEL: @product
// CHECK:         %[[OK:.*]] = memref.alloca() : memref<i1>
// CHECK:         scf.for
// CHECK-NOT:       tpal.check
// CHECK:         }
// CHECK:         %[[ALL:.*]] = memref.load %[[OK]]
// CHECK-NEXT:    tpal.check %[[ALL]]
func.func @product(%a: !v, %n: index, %factor: i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %x = memref.load %a[%i] : !v
    %wide = arith.extsi %x : i32 to i64
    %product = arith.muli %wide, %factor : i64
    %narrow = arith.trunci %product : i64 to i32
    %back = arith.extsi %narrow : i32 to i64
    %ok = arith.cmpi eq, %back, %product : i64
    %value = arith.index_cast %x : i32 to index
    tpal.check %ok, "overflow at {}"(%value)
    memref.store %narrow, %a[%i] : !v
  }
  return
}

// CHECK-LABEL: @domain
// CHECK:         %[[OK:.*]] = memref.alloca() : memref<i1>
// CHECK:         scf.for
// CHECK-NOT:       tpal.check
// CHECK:         }
// CHECK:         %[[ALL:.*]] = memref.load %[[OK]]
// CHECK-NEXT:    tpal.check %[[ALL]]
func.func @domain(%a: !v, %n: index, %shift: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %x = memref.load %a[%i] : !v
    %real = arith.sitofp %x : i32 to f32
    %shifted = arith.addf %real, %shift : f32
    %ok = arith.cmpf uge, %shifted, %zero : f32
    tpal.check %ok, "negative"
    %root = math.sqrt %shifted : f32
    %bits = arith.bitcast %root : f32 to i32
    memref.store %bits, %a[%i] : !v
  }
  return
}

func.func @gather(%keys: !v, %table: !v, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %size = memref.dim %table, %c0 : !v
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> i32 {
    %key = memref.load %keys[%i] : !v
    %k = arith.index_cast %key : i32 to index
    %ok = arith.cmpi ult, %k, %size : index
    tpal.check %ok, "no entry {}"(%k)
    %x = memref.load %table[%k] : !v
    %next = arith.addi %sum, %x : i32
    scf.yield %next : i32
  }
  return %total : i32
}

func.func @main() {
  %c257 = arith.constant 257 : index
  %c499 = arith.constant 499 : index
  %c500 = arith.constant 500 : index
  %n = arith.constant 1000 : index
  %more = arith.constant 1001 : index
  %factor = arith.constant 0x800000 : i64
  %shift = arith.constant -0.5 : f32
  %a = memref.alloca(%n) : !v
  %table = memref.alloca(%c499) : !v
  call @affine(%a, %n) : (!v, index) -> ()
  call @affine(%table, %c499) : (!v, index) -> ()
  call @gather(%a, %table, %c499) : (!v, !v, index) -> i32
  // affine: call @affine(%a, %more) : (!v, index) -> ()
  // product: call @product(%a, %c257, %factor) : (!v, index, i64) -> ()
  // domain: call @domain(%a, %n, %shift) : (!v, index, f32) -> ()
  // gather: call @gather(%a, %table, %c500) : (!v, !v, index) -> i32
  return
}
