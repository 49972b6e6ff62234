// RUN: tpal-opt %s | tpal-opt | FileCheck %s --check-prefix=SYNTAX
// RUN: tpal-opt %s --tpal-elide | FileCheck %s --check-prefix=ELIDE --implicit-check-not=tpal.
// RUN: tpal-opt %s --tpal-outline-par 2>%t | tpal-opt | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t
// RUN: tpal-opt %s --tpal-outline-par --tpal-elide | FileCheck %s --check-prefix=BOTH --implicit-check-not=tpal.
// RUN: tpal-opt %s --tpal-outline-par --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=FRAMES

// BOTH: func @count

// FRAMES-LABEL: func private @count.par0.serial(
// FRAMES: arith.cmpi ule, {{.*}} loc(callsite("count"({{.*}}) at

func.func private @work(index) -> index

// SYNTAX-LABEL: func @count
// SYNTAX:      %{{.*}}:2 = tpal.par -> (index, index) {
// SYNTAX:        tpal.yield %{{.*}} : index
// SYNTAX-NEXT: }, {

// ELIDE-LABEL: func @count
// ELIDE:      %[[A:.*]] = func.call @count
// ELIDE-NEXT: %[[B:.*]] = func.call @count
// ELIDE-NEXT: arith.addi %[[A]], %[[B]]

// CHECK-LABEL: func private @count.par0.handler(
// CHECK-NEXT:    tpal.fork %arg0, @count.par0.parallel(%arg1 : index)

// The base case is tested in the caller, and the point is behind that test. The
// recursion is unrolled once.
// CHECK-LABEL: func private @count.par0.serial(
// CHECK:         %[[RECORD:.*]] = tpal.jralloc : !tpal.join_record<index>
// CHECK:         tpal.mark handler @count.par0.handler{{.*}}(%[[RECORD]], %arg0 :
// CHECK-NOT:       tpal.prppt
// CHECK:           } else {
// CHECK:             tpal.prppt
// CHECK:             tpal.mark
// CHECK:               } else {
// CHECK:                 tpal.prppt
// CHECK-NEXT:            call @count.par0.serial(
// CHECK:         tpal.join %[[RECORD]] : !tpal.join_record<index> else {
// CHECK-LABEL: func @count(
// CHECK:         call @count.par0.serial(
func.func @count(%n: index) -> index {
  %c1 = arith.constant 1 : index
  %is_leaf = arith.cmpi ule, %n, %c1 : index
  %r = scf.if %is_leaf -> index {
    scf.yield %c1 : index
  } else {
    %half = arith.shrui %n, %c1 : index
    // REMARK: [[@LINE+1]]:{{[0-9]+}}: remark: branches are promotable
    %a, %b = tpal.par -> (index, index) {
      %x = func.call @count(%half) : (index) -> index
      tpal.yield %x : index
    }, {
      %y = func.call @count(%half) : (index) -> index
      tpal.yield %y : index
    }
    %sum = arith.addi %a, %b : index
    scf.yield %sum : index
  }
  return %r : index
}

// SYNTAX-LABEL: func @four
// SYNTAX:      tpal.par {

// ELIDE-LABEL: func @four
// ELIDE:      memref.alloca_scope
// ELIDE-NEXT:   memref.alloca()

// The oldest mark holds the second half of the branches.
// CHECK-LABEL: func private @four.par0.serial(
// CHECK:         tpal.mark
// CHECK-NEXT:      tpal.prppt
// CHECK-NEXT:      tpal.jralloc
// CHECK-NEXT:      tpal.mark
// CHECK:             call @work
// CHECK:           tpal.join
// CHECK:         tpal.join
// CHECK:           tpal.mark
// CHECK:           tpal.join
// CHECK:             memref.alloca_scope
func.func @four(%n: index) {
  // REMARK: [[@LINE+1]]:{{[0-9]+}}: remark: branches are promotable
  tpal.par {
    func.call @work(%n) : (index) -> index
  }, {
    func.call @work(%n) : (index) -> index
  }, {
    func.call @work(%n) : (index) -> index
  }, {
    %scratch = memref.alloca() : memref<4xi8>
  }
  return
}

// CHECK-LABEL: func @unranked
// CHECK-NOT: tpal.
func.func @unranked(%x: memref<*xf32>) -> memref<*xf32> {
  // REMARK: [[@LINE+1]]:{{[0-9]+}}: remark: 'tpal.par' stays serial: it yields an unranked memref
  %r = tpal.par -> memref<*xf32> {
  }, {
    tpal.yield %x : memref<*xf32>
  }
  return %r : memref<*xf32>
}
