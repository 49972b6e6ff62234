// RUN: tpal-opt %s --tpal-free-buffers --split-input-file | FileCheck %s --implicit-check-not=dealloc --implicit-check-not=copy --implicit-check-not=tpal.temporary

!buffer = memref<800xf32>

func.func private @use(!buffer)
func.func private @other()

func.func private @identity(%buffer: !buffer) -> !buffer {
  return %buffer : !buffer
}

// CHECK-LABEL: @after_last_use
// CHECK:         %[[TEMPORARY:.*]] = memref.alloc
// CHECK:         call @use
// CHECK-NEXT:    memref.dealloc %[[TEMPORARY]]
// CHECK-NEXT:    call @other
func.func @after_last_use() {
  %temporary = memref.alloc() {tpal.temporary} : !buffer
  %alias = call @identity(%temporary) : (!buffer) -> !buffer
  call @use(%alias) : (!buffer) -> ()
  call @other() : () -> ()
  return
}

// CHECK-LABEL: @release
// CHECK-NEXT:    memref.dealloc
func.func private @release(%buffer: !buffer) {
  memref.dealloc %buffer : !buffer
  return
}

// CHECK-LABEL: @escapes
func.func @escapes(%cell: memref<!buffer>) -> !buffer {
  %freed = memref.alloc() {tpal.temporary} : !buffer
  call @release(%freed) : (!buffer) -> ()
  %stored = memref.alloc() {tpal.temporary} : !buffer
  memref.store %stored, %cell[] : memref<!buffer>
  %returned = memref.alloc() {tpal.temporary} : !buffer
  return %returned : !buffer
}

// -----

!buffer = memref<800xf32>

func.func private @use(!buffer)
memref.global "private" constant @ones : !buffer = dense<1.0>

// CHECK-LABEL: @results
// CHECK-SAME:    (%[[ARGUMENT:.*]]: memref<800xf32>)
// CHECK:         %[[NEW:.*]] = memref.alloc
// CHECK:         linalg.copy ins(%[[NEW]] : memref<800xf32>) outs(%[[TWIN:.*]] :
// CHECK:         linalg.copy {{.*}} outs(%[[ONES:.*]] :
// CHECK:         return %[[ARGUMENT]], %[[NEW]], %[[TWIN]], %[[ONES]]
func.func @results(%argument: !buffer)
    -> (!buffer {tpal.temporary}, !buffer {tpal.temporary}, !buffer {tpal.temporary}, !buffer {tpal.temporary}) {
  %new = memref.alloc() {tpal.temporary} : !buffer
  %ones = memref.get_global @ones : !buffer
  return %argument, %new, %new, %ones : !buffer, !buffer, !buffer, !buffer
}

// CHECK-LABEL: @caller
// CHECK-SAME:    (%[[OWN:.*]]: memref<800xf32>)
// CHECK:         %[[RESULTS:.*]]:4 = call @results
// CHECK-DAG:     memref.dealloc %[[RESULTS]]#1
// CHECK-DAG:     memref.dealloc %[[RESULTS]]#2
// CHECK-DAG:     memref.dealloc %[[RESULTS]]#3
// CHECK:         call @use(%[[OWN]])
func.func @caller(%own: !buffer) {
  %results:4 = call @results(%own) : (!buffer) -> (!buffer, !buffer, !buffer, !buffer)
  call @use(%results#0) : (!buffer) -> ()
  return
}

// -----

!buffer = memref<800xf32>

func.func private @step(!buffer, !buffer)
func.func private @get() -> !buffer

// A temporary that a loop carries is pooled; the other buffers are untouched.
// CHECK-LABEL: @carried
// CHECK:         %[[ENTRY:.*]] = tpal.pool_mark
// CHECK:         %[[OWN:.*]] = memref.alloc
// CHECK-NEXT:    %[[FOREIGN:.*]] = call @get
// CHECK-NEXT:    %[[LOOP:.*]] = tpal.pool_mark
// CHECK-NEXT:    scf.for
// CHECK-NEXT:      %[[NEW:.*]] = memref.alloc
// CHECK-NEXT:      tpal.pool_add %[[NEW]]
// CHECK:           tpal.pool_release %[[LOOP]] keep(%[[NEW]] :
// CHECK:         memref.dealloc %[[OWN]]
// CHECK-NEXT:    tpal.pool_release %[[ENTRY]] keep(%[[FOREIGN]] :
func.func @carried(%first: index, %n: index) -> !buffer {
  %own = memref.alloc() : !buffer
  %foreign = call @get() : () -> !buffer
  %last = scf.for %i = %first to %n step %n iter_args(%old = %own) -> !buffer {
    %new = memref.alloc() {tpal.temporary} : !buffer
    func.call @step(%old, %new) : (!buffer, !buffer) -> ()
    scf.yield %new : !buffer
  }
  call @step(%last, %foreign) : (!buffer, !buffer) -> ()
  memref.dealloc %own : !buffer
  return %foreign : !buffer
}

// -----

// CHECK-LABEL: @small_one_is_on_the_stack
// CHECK-NEXT:    memref.alloca
func.func @small_one_is_on_the_stack(%x: f32) {
  %small = memref.alloc() {tpal.temporary} : memref<f32>
  memref.store %x, %small[] : memref<f32>
  return
}
