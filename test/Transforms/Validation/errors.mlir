// RUN: tpal-opt %s --tpal-input-pipeline --split-input-file --verify-diagnostics

func.func @assign(%x: f32) -> f32 {
  // expected-error @below {{'affine.parallel' op cannot be lowered: it has an 'assign' reduction}}
  %last = affine.parallel (%i) = (0) to (8) reduce ("assign") -> f32 {
    affine.yield %x : f32
  }
  return %last : f32
}

// -----

func.func @no_dimensions() {
  // expected-error @below {{'affine.parallel' op cannot be lowered: it has no dimensions}}
  affine.parallel () = () to () {}
  // expected-error @below {{'scf.forall' op cannot be lowered: it has no dimensions}}
  scf.forall () in () {}
  return
}

// -----

!sparse = tensor<8xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>
func.func @sparse_softmax(%x: !sparse, %y: tensor<8xf32>) -> tensor<8xf32> {
  // expected-error @below {{'linalg.softmax' op cannot be lowered: it has a sparse operand}}
  %result = linalg.softmax dimension(0) ins(%x : !sparse) outs(%y : tensor<8xf32>) -> tensor<8xf32>
  return %result : tensor<8xf32>
}

// -----

func.func @integer_softmax(%x: memref<8xi32>) {
  // expected-error @below {{cannot lower this form of 'linalg.softmax'}}
  linalg.softmax dimension(0) ins(%x : memref<8xi32>) outs(%x : memref<8xi32>)
  return
}

// -----

func.func @dynamic_tiles(%x: tensor<?xf32>, %size: index, %tiles: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // expected-error @below {{cannot lower this form of 'linalg.pack'}}
  %packed = linalg.pack %x inner_dims_pos = [0] inner_tiles = [%size] into %tiles : tensor<?xf32> -> tensor<?x?xf32>
  return %packed : tensor<?x?xf32>
}

// -----

!sparse = tensor<8xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>
func.func @fills_in_zeros(%x: !sparse, %y: tensor<8xf32>) -> tensor<8xf32> {
  // expected-error @below {{the sparsifier cannot lower this kernel}}
  %result = linalg.exp ins(%x : !sparse) outs(%y : tensor<8xf32>) -> tensor<8xf32>
  return %result : tensor<8xf32>
}

// -----

func.func @no_bufferization(%x: tensor<8xf32>, %at: tensor<2x1xindex>) -> tensor<2xf32> {
  // expected-error @below {{op was not bufferized}}
  %result = tensor.gather %x[%at] gather_dims([0]) : (tensor<8xf32>, tensor<2x1xindex>) -> tensor<2xf32>
  return %result : tensor<2xf32>
}

// -----

func.func @left_over() -> i1 {
  // expected-error @below {{'sparse_tensor.has_runtime_library' op cannot be lowered to loops on memrefs}}
  %has = sparse_tensor.has_runtime_library
  return %has : i1
}

// -----

// expected-warning @below {{tensors that loops or branches yield are not freed in this function}}
func.func @opaque(%x: tensor<8xf32>, %negate: i1, %counter: !llvm.ptr, %one: i32) -> tensor<8xf32> {
  // expected-note @below {{deallocation does not understand 'llvm.atomicrmw'}}
  %old = llvm.atomicrmw add %counter, %one monotonic : !llvm.ptr, i32
  %result = scf.if %negate -> tensor<8xf32> {
    %negated = arith.negf %x : tensor<8xf32>
    scf.yield %negated : tensor<8xf32>
  } else {
    scf.yield %x : tensor<8xf32>
  }
  return %result : tensor<8xf32>
}

// -----

!sparse = tensor<8xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>
func.func @sparse_branch(%x: tensor<8xf32>) -> !sparse {
  // expected-error @below {{'tpal.par' op cannot be lowered: it has a sparse result}}
  %result = tpal.par -> !sparse {
    %sparse = sparse_tensor.convert %x : tensor<8xf32> to !sparse
    tpal.yield %sparse : !sparse
  }, {
    tpal.yield
  }
  return %result : !sparse
}
