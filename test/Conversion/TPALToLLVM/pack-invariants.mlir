// RUN: tpal-opt %s --tpal-pack-invariants | FileCheck %s --check-prefix=PACKED
// RUN: %run_everywhere %s

!matrix = memref<?x?xi64, strided<[?, ?], offset: ?>>

// The vectors that swap are passed as before. The pack is read anew after a
// call.
// PACKED-LABEL: func.func private @walk(
// PACKED-SAME: %{{[^:]*}}: memref<?xi64>, %{{[^:]*}}: memref<?xi64>, %{{[^:]*}}: index,
// PACKED-SAME: %[[PACK:[^:]*]]: !llvm.ptr {llvm.byref
// PACKED:      call @walk({{.*}}, %[[PACK]])
// PACKED:      call @walk({{.*}}, %[[PACK]])
// PACKED:      llvm.getelementptr inbounds %[[PACK]]
// PACKED:      memref.load
func.func private @walk(%a: !matrix, %b: !matrix, %even: memref<?xi64>,
                        %odd: memref<?xi64>, %depth: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %is_leaf = arith.cmpi eq, %depth, %c0 : index
  %total = scf.if %is_leaf -> i64 {
    %leaf = memref.load %even[%c0] : memref<?xi64>
    scf.yield %leaf : i64
  } else {
    %next = arith.subi %depth, %c1 : index
    %left, %right = tpal.par -> (i64, i64) {
      %x = func.call @walk(%a, %b, %even, %odd, %next)
          : (!matrix, !matrix, memref<?xi64>, memref<?xi64>, index) -> i64
      tpal.yield %x : i64
    }, {
      %y = func.call @walk(%a, %b, %odd, %even, %next)
          : (!matrix, !matrix, memref<?xi64>, memref<?xi64>, index) -> i64
      tpal.yield %y : i64
    }
    %from_a = memref.load %a[%c0, %c1] : !matrix
    %from_b = memref.load %b[%c0, %c1] : !matrix
    %own = arith.subi %from_a, %from_b : i64
    %both = arith.addi %left, %right : i64
    %all = arith.addi %both, %own : i64
    scf.yield %all : i64
  }
  return %total : i64
}

// Each level gives its loop a new pack, which refers to the outer one.
func.func private @spread(%a: !matrix, %b: !matrix, %depth: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = memref.load %a[%c0, %c1] : !matrix
  %step = memref.load %b[%c0, %c1] : !matrix
  %twice = arith.addi %step, %step : i64
  %total = scf.parallel (%i) = (%c0) to (%depth) step (%c1)
      init (%start) -> i64 {
    %below = func.call @spread(%a, %b, %i) : (!matrix, !matrix, index) -> i64
    %more = arith.addi %below, %twice : i64
    %less = arith.subi %more, %step : i64
    %term = arith.subi %less, %start : i64
    scf.reduce(%term : i64) {
    ^bb0(%x: i64, %y: i64):
      %sum = arith.addi %x, %y : i64
      scf.reduce.return %sum : i64
    }
  }
  return %total : i64
}

// Unknown callers pass no pack.
// PACKED-LABEL: func.func @is_public(
// PACKED-NOT: llvm.ptr
// PACKED: return
func.func @is_public(%a: !matrix, %b: !matrix, %again: i1) {
  %no = arith.constant false
  scf.if %again {
    memref.copy %a, %b : !matrix to !matrix
    func.call @is_public(%a, %b, %no) : (!matrix, !matrix, i1) -> ()
  }
  return
}

memref.global "private" @numbers : memref<2x2xi64> = dense<[[1, 7], [3, 4]]>
memref.global "private" @ten : memref<1xi64> = dense<10>
memref.global "private" @twenty : memref<1xi64> = dense<20>

// PACKED-LABEL: func.func @main
// PACKED-COUNT-2: llvm.alloca
// PACKED: call @walk({{.*}}) : (memref<?xi64>, memref<?xi64>, index, !llvm.ptr)
// PACKED: call @spread({{.*}}) : (index, !llvm.ptr)
func.func @main() {
  %c12 = arith.constant 12 : index
  %numbers = memref.get_global @numbers : memref<2x2xi64>
  %a = memref.cast %numbers : memref<2x2xi64> to !matrix
  %b = memref.transpose %a (i, j) -> (j, i) : !matrix to !matrix
  %ten = memref.get_global @ten : memref<1xi64>
  %twenty = memref.get_global @twenty : memref<1xi64>
  %even = memref.cast %ten : memref<1xi64> to memref<?xi64>
  %odd = memref.cast %twenty : memref<1xi64> to memref<?xi64>

  // 4096 leaves of 15 on average, and 4095 nodes of 7 - 3.
  // CHECK: 77820
  %walked = call @walk(%a, %b, %even, %odd, %c12)
      : (!matrix, !matrix, memref<?xi64>, memref<?xi64>, index) -> i64
  vector.print %walked : i64
  // 7, and 3 for each of 4095 calls.
  // CHECK-NEXT: 12292
  %spread = call @spread(%a, %b, %c12) : (!matrix, !matrix, index) -> i64
  vector.print %spread : i64
  return
}
