// RUN: tpal-opt %s --convert-tpal-to-llvm --split-input-file | FileCheck %s

// CHECK-LABEL: func private @point.task(%arg0: !llvm.ptr, %arg1: !llvm.ptr)
// CHECK:   %[[TAGGED:.*]] = llvm.addrspacecast %arg0
// CHECK:   llvm.load volatile %[[TAGGED]] {{.*}} -> i8
// CHECK:   %[[DUE:.*]] = llvm.intr.expect
// CHECK:   scf.if %[[DUE]]
// CHECK:     llvm.call @tpal_beat(%arg0, %arg1)

// Outside a task a point does nothing.
// CHECK-LABEL: func @point()
// CHECK-NEXT:   return
func.func @point() {
  tpal.prppt
  return
}

func.func private @leaf()
func.func private @keep(index, index) -> index

// CHECK-LABEL: func private @loop.task(
// CHECK:   %[[MARK:.*]] = llvm.alloca {{.*}} !llvm.struct<(ptr, ptr, ptr, ptr, ptr, i64, i64)>
// CHECK:   llvm.store volatile %arg1,
// The test on entry is not tagged, so it never becomes a nop.
// CHECK:   llvm.load volatile %arg0
// CHECK:     llvm.call @tpal_beat(%arg0, %[[MARK]])
// CHECK:   scf.while
// CHECK-NOT: volatile
// CHECK:   } do {
// The position is written out, and the end read back, only around a call that
// may beat. An external call only keeps signals away.
// CHECK-NOT: llvm.getelementptr inbounds %[[MARK]]
// CHECK:     %[[FOREIGN:.*]] = llvm.getelementptr %arg0[128]
// CHECK:     llvm.store volatile %{{.*}}, %[[FOREIGN]]
// CHECK-NEXT: %[[GATE:.*]] = llvm.getelementptr %arg0[136]
// CHECK-NEXT: llvm.load volatile %[[GATE]]
// CHECK:     scf.if
// CHECK-NEXT:  llvm.call @tpal_sync_signals(%arg0)
// CHECK:     call @leaf()
// CHECK:     llvm.store volatile
// CHECK:       llvm.call @tpal_sync_signals(%arg0)
// CHECK:     %[[NEXT:.*]] = llvm.getelementptr inbounds %[[MARK]][0, 5]
// CHECK:     llvm.store %{{.*}}, %[[NEXT]]
// CHECK:     call @point.task(%arg0, %[[MARK]])
// CHECK:     %[[END:.*]] = llvm.getelementptr inbounds %[[MARK]][0, 6]
// CHECK:     llvm.load volatile %[[END]]

// CHECK-LABEL: func @loop(%arg0: index, %arg1: index)
// CHECK:   addressof @loop.thunk.site
// CHECK:   llvm.call @tpal_run
func.func @loop(%begin: index, %end: index) {
  tpal.loop (%i) = %begin to %end handler @keep() {
    func.call @leaf() : () -> ()
    func.call @point() : () -> ()
  }
  return
}

// -----

func.func private @add(i64, i64) -> i64
func.func private @child(i64) -> i64

// CHECK-LABEL: func private @fork_join.task(
// CHECK:   %[[RECORD:.*]] = llvm.alloca
// CHECK:   %[[CLOSURE:.*]] = llvm.call @tpal_closure_alloc(%arg0,
// CHECK:   llvm.store %arg2,
// CHECK:   llvm.call @tpal_fork(%arg0, %[[RECORD]], %{{.*}}, %[[CLOSURE]])
// CHECK:   scf.while (%{{.*}} = %arg2)
// CHECK:     llvm.load volatile
// CHECK:   ^bb0(%[[OWN:.*]]: i64):
// CHECK:     llvm.call @tpal_join(%arg0, %arg1, %[[RECORD]])
// CHECK:     %[[THEIRS:.*]] = llvm.load
// CHECK:     call @add(%[[OWN]], %[[THEIRS]])
func.func @fork_join(%x: i64) -> i64 {
  %record = tpal.jralloc combiner @add() : !tpal.join_record<i64>
  tpal.fork %record, @child(%x : i64) : !tpal.join_record<i64>
  %sum = tpal.join %record(%x) : !tpal.join_record<i64>
  return %sum : i64
}

// -----

func.func private @left(%n: i64) {
  tpal.prppt
  return
}
func.func private @right(%x: memref<?x?xf32>, %i: index) -> f32 {
  %value = memref.load %x[%i, %i] : memref<?x?xf32>
  return %value : f32
}
func.func private @handler(%record: !tpal.join_record<f32>, %x: memref<?x?xf32>,
                           %i: index) {
  tpal.fork %record, @right(%x, %i : memref<?x?xf32>, index) : !tpal.join_record<f32>
  return
}

// The mark holds the record, and of the memref only a pointer and a stride. It
// is written only on the path that can reach a point.
// CHECK-LABEL: func private @mark.task(
// CHECK:   llvm.alloca {{.*}} !llvm.struct<(ptr, ptr, ptr, ptr, ptr, struct<(ptr, i64)>, i64)>
// CHECK-NOT: llvm.store volatile
// CHECK:   scf.if %arg2
// CHECK:     %[[OLDER:.*]] = llvm.getelementptr inbounds %[[MARK:.*]][0, 0]
// CHECK:     llvm.store volatile %arg1, %[[OLDER]]
// CHECK:     llvm.load volatile %arg0
// CHECK-NOT: llvm.addrspacecast
// CHECK:     call @left.task(%arg0, %[[MARK]],
// CHECK:     llvm.call @tpal_join(%arg0,
// CHECK:   } else {
// CHECK:     call @right(
func.func @mark(%recurse: i1, %n: i64, %x: memref<?x?xf32>, %i: index) -> f32 {
  %record = tpal.jralloc : !tpal.join_record<f32>
  tpal.mark handler @handler(%record, %x, %i
      : !tpal.join_record<f32>, memref<?x?xf32>, index) {
    scf.if %recurse {
      tpal.prppt
      func.call @left(%n) : (i64) -> ()
    }
  }
  %r = tpal.join %record : !tpal.join_record<f32> else {
    %value = func.call @right(%x, %i) : (memref<?x?xf32>, index) -> f32
    tpal.yield %value : f32
  }
  return %r : f32
}
