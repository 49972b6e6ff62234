// RUN: tpal-opt %s --tpal-input-pipeline --split-input-file \
// RUN:   | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.dealloc

// Only one branch may fill the buffer from above.
// CHECK-LABEL: @shared_empty
// CHECK:         %[[ABOVE:.*]] = memref.alloc
// CHECK:         %[[PAR:.*]] = tpal.par -> memref<?xf32> {
// CHECK:           %[[OWN:.*]] = memref.alloc
// CHECK:           memref.store %{{.*}}, %[[OWN]]
// CHECK:           tpal.yield %[[OWN]]
// CHECK:           memref.store %{{.*}}, %[[ABOVE]]
// CHECK:         memref.load %[[ABOVE]]
// CHECK-NEXT:    memref.dealloc %[[ABOVE]]
// CHECK-NEXT:    return %[[PAR]]
func.func @shared_empty(%n: index, %i: index, %x: f32) -> (tensor<?xf32>, f32) {
  %empty = tensor.empty(%n) : tensor<?xf32>
  %a, %b = tpal.par -> (tensor<?xf32>, tensor<?xf32>) {
    %t = linalg.fill ins(%x : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
    tpal.yield %t : tensor<?xf32>
  }, {
    %t = linalg.fill ins(%x : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
    tpal.yield %t : tensor<?xf32>
  }
  %element = tensor.extract %b[%i] : tensor<?xf32>
  return %a, %element : tensor<?xf32>, f32
}

// -----

// Serial code would update the argument in place, after the read.
// CHECK-LABEL: @read_beside_write
// CHECK-SAME:    (%[[T:.*]]: memref<800xf32>,
// CHECK:         tpal.par
// CHECK-NEXT:      memref.load %[[T]]
// CHECK:         }, {
// CHECK-NEXT:      %[[COPY:.*]] = memref.alloc
// CHECK:           memref.store %{{.*}}, %[[COPY]][%arg1]
// CHECK-NEXT:      tpal.yield %[[COPY]]
func.func private @read_beside_write(%t: tensor<800xf32>, %i: index, %x: f32) -> (f32, tensor<800xf32>) {
  %old, %new = tpal.par -> (f32, tensor<800xf32>) {
    %element = tensor.extract %t[%i] : tensor<800xf32>
    tpal.yield %element : f32
  }, {
    %updated = tensor.insert %x into %t[%i] : tensor<800xf32>
    tpal.yield %updated : tensor<800xf32>
  }
  return %old, %new : f32, tensor<800xf32>
}

// -----

// A tensor that only one branch uses is updated in place.
// CHECK-LABEL: @one_each
// CHECK-SAME:    (%[[A:.*]]: memref<800xf32>, %[[B:.*]]: memref<800xf32>,
// CHECK:         tpal.par {
// CHECK-NEXT:      memref.store %{{.*}}, %[[A]]
// CHECK:           memref.store %{{.*}}, %[[B]]
// CHECK:         return %[[A]], %[[B]]
func.func private @one_each(%a: tensor<800xf32>, %b: tensor<800xf32>, %i: index, %x: f32) -> (tensor<800xf32>, tensor<800xf32>) {
  %result:2 = tpal.par -> (tensor<800xf32>, tensor<800xf32>) {
    %t = tensor.insert %x into %a[%i] : tensor<800xf32>
    tpal.yield %t : tensor<800xf32>
  }, {
    %t = tensor.insert %x into %b[%i] : tensor<800xf32>
    tpal.yield %t : tensor<800xf32>
  }
  return %result#0, %result#1 : tensor<800xf32>, tensor<800xf32>
}

// -----

func.func private @use_scratch(tensor<800xf32> {bufferization.access = "write"})

// Nobody is seen to read what the calls write, yet they cannot share a buffer.
// CHECK-LABEL: @scratch_in_branches
// CHECK:         tpal.par {
// CHECK-NEXT:      %[[FIRST:.*]] = memref.alloc
// CHECK-NEXT:      call @use_scratch(%[[FIRST]])
// CHECK-NEXT:      memref.dealloc %[[FIRST]]
// CHECK:           %[[SECOND:.*]] = memref.alloc
// CHECK-NEXT:      call @use_scratch(%[[SECOND]])
// CHECK-NEXT:      memref.dealloc %[[SECOND]]
func.func @scratch_in_branches() {
  %scratch = tensor.empty() : tensor<800xf32>
  tpal.par {
    func.call @use_scratch(%scratch) : (tensor<800xf32>) -> ()
  }, {
    func.call @use_scratch(%scratch) : (tensor<800xf32>) -> ()
  }
  return
}

// CHECK-LABEL: @scratch_in_loop
// CHECK:         scf.parallel
// CHECK-NEXT:      %[[OWN:.*]] = memref.alloc
// CHECK-NEXT:      call @use_scratch(%[[OWN]])
// CHECK-NEXT:      memref.dealloc %[[OWN]]
func.func @scratch_in_loop(%n: index) {
  %scratch = tensor.empty() : tensor<800xf32>
  scf.forall (%i) in (%n) {
    func.call @use_scratch(%scratch) : (tensor<800xf32>) -> ()
  }
  return
}

// -----

func.func private @make() -> memref<800xf32>
func.func private @read(tensor<800xf32> {bufferization.access = "read"})

// A temporary from above is freed after the join, and one that is yielded twice
// is freed once. The program's own memref is left alone.
// CHECK-LABEL: @yields
// CHECK:         %[[ABOVE:.*]] = memref.alloc
// CHECK:         %[[PAR:.*]]:2 = tpal.par
// CHECK-NEXT:      %[[OWN:.*]] = func.call @make
// CHECK-NEXT:      tpal.yield %[[OWN]] :
// CHECK:           memref.alloc
// CHECK:         call @read(%[[ABOVE]])
// CHECK-NEXT:    memref.dealloc %[[ABOVE]]
// CHECK-COUNT-2: call @read(%[[PAR]]#1)
// CHECK-NEXT:    memref.dealloc %[[PAR]]#1
// CHECK-NEXT:    return %[[PAR]]#0
func.func @yields(%x: f32) -> memref<800xf32> {
  %above = tensor.splat %x : tensor<800xf32>
  %own, %passed, %twice:2 = tpal.par -> (memref<800xf32>, tensor<800xf32>, tensor<800xf32>, tensor<800xf32>) {
    %buffer = func.call @make() : () -> memref<800xf32>
    tpal.yield %buffer, %above : memref<800xf32>, tensor<800xf32>
  }, {
    %t = math.exp %above : tensor<800xf32>
    tpal.yield %t, %t : tensor<800xf32>, tensor<800xf32>
  }
  call @read(%passed) : (tensor<800xf32>) -> ()
  call @read(%twice#0) : (tensor<800xf32>) -> ()
  call @read(%twice#1) : (tensor<800xf32>) -> ()
  return %own : memref<800xf32>
}

// -----

// Neither fusion nor CSE takes work out of a branch.
// CHECK-LABEL: @work_stays
// CHECK:         tpal.par
// CHECK:           memref.alloc
// CHECK:           math.exp
// CHECK:         }, {
// CHECK:           memref.alloc
// CHECK:           math.exp
// CHECK:           tpal.yield
// CHECK:         memref.alloc
// CHECK:         arith.addf
// CHECK-COUNT-2: memref.dealloc
func.func @work_stays(%x: tensor<800xf32>) -> tensor<800xf32> {
  %a, %b = tpal.par -> (tensor<800xf32>, tensor<800xf32>) {
    %t = math.exp %x : tensor<800xf32>
    tpal.yield %t : tensor<800xf32>
  }, {
    %t = math.exp %x : tensor<800xf32>
    tpal.yield %t : tensor<800xf32>
  }
  %sum = arith.addf %a, %b : tensor<800xf32>
  return %sum : tensor<800xf32>
}
