// RUN: tpal-opt %s --tpal-input-pipeline --split-input-file --verify-diagnostics

// Each of these verifies, but has no meaning or no machine code.

func.func private @handler(index, index) -> index
func.func @constant_steps(%n: index, %byte: i8) {
  %c0 = arith.constant 0 : index
  %back = arith.constant -1 : index
  %zero = arith.constant 0 : i8
  // expected-error @below {{the step of a loop must be positive, not -1}}
  scf.for %i = %n to %c0 step %back {}
  // expected-error @below {{the step of a loop must be positive, not 0}}
  scf.for unsigned %i = %zero to %byte step %zero : i8 {}
  // expected-error @below {{the step of a loop must be positive, not 0}}
  scf.forall (%i, %j) = (0, 0) to (8, 8) step (1, 0) {}
  // expected-error @below {{the step of a loop must be positive, not 0}}
  affine.for %i = 0 to 8 step 0 {}
  // expected-error @below {{the step of a loop must be positive, not -2}}
  affine.parallel (%i) = (0) to (8) step (-2) {}
  // expected-error @below {{the extents of a loop must be positive, not 0}}
  tpal.loop (%i, %j) = %c0 to %n extents [%c0] handler @handler() {}
  return
}

// -----

!record = !tpal.join_record
func.func private @escapes(%record: !record) -> !record {
  // expected-error @below {{it has a join record, which only forks, handlers and direct calls take}}
  %pointer = builtin.unrealized_conversion_cast %record : !record to !llvm.ptr
  // expected-error @below {{it has a join record}}
  %forged = ub.poison : !record
  // expected-error @below {{it has a join record}}
  %address = func.constant @escapes : (!record) -> !record
  // expected-error @below {{it has a join record}}
  return %record : !record
}

// -----

func.func private @task(tensor<4xf32>)
func.func @forks_a_tensor(%x: tensor<4xf32>) {
  %record = tpal.jralloc : !tpal.join_record
  // expected-error @below {{it has a tensor, where tasks take only memrefs}}
  tpal.fork %record, @task(%x : tensor<4xf32>) : !tpal.join_record
  tpal.join %record : !tpal.join_record
  return
}

// -----

func.func @yields_an_alloca() {
  // expected-error @below {{it has a result that is an alloca, which ends with its branch}}
  %dangling = tpal.par -> memref<?xi64> {
    %own = memref.alloca() : memref<4xi64>
    %view = memref.cast %own : memref<4xi64> to memref<?xi64>
    tpal.yield %view : memref<?xi64>
  }, {}
  return
}

// -----

// expected-error @below {{'scf.forall' op cannot be lowered: it has no function around it}}
scf.forall (%i) in (8) {}

// -----

func.func @narrow_atomic(%x: f8E5M2, %sum: memref<f8E5M2>) {
  // expected-error @below {{cannot be lowered with 'f8E5M2'; extend it to 'f32'}}
  %old = memref.atomic_rmw addf %x, %sum[] : (f8E5M2, memref<f8E5M2>) -> f8E5M2
  return
}

// -----

func.func @narrow_float_moves(%from: memref<f8E5M2>, %to: memref<f8E5M2>) -> i8 {
  %x = memref.load %from[] : memref<f8E5M2>
  memref.store %x, %to[] : memref<f8E5M2>
  %bits = arith.bitcast %x : f8E5M2 to i8
  return %bits : i8
}

// -----

func.func @tensor_float(%from: memref<tf32>) -> tf32 {
  // expected-error @below {{with 'tf32', which no CPU has; use 'f32'}}
  %x = memref.load %from[] : memref<tf32>
  return %x : tf32
}

// -----

// expected-error @below {{it has a null byte in its name}}
func.func @"a\00b"() { return }
// expected-error @below {{it has a name that starts with 'llvm.'}}
func.func @llvm.mine() { return }
func.func private @llvm.trap()

// -----

!tiled = memref<4xf32, affine_map<(i) -> (i floordiv 2, i mod 2)>>
func.func @layout(%from: !tiled, %i: index) -> f32 {
  // expected-error @below {{it has a memref whose layout is not strided}}
  %x = memref.load %from[%i] : !tiled
  return %x : f32
}
