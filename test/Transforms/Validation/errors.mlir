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
  // expected-error @below {{'linalg.softmax' op cannot be lowered in this form; write it with 'linalg.generic'}}
  linalg.softmax dimension(0) ins(%x : memref<8xi32>) outs(%x : memref<8xi32>)
  return
}

// -----

func.func @indirect(%f: (tensor<4xf32>) -> (), %x: tensor<4xf32>) {
  // expected-error @below {{'func.call_indirect' op cannot be lowered on tensors; pass memrefs, or call the function by name}}
  func.call_indirect %f(%x) : (tensor<4xf32>) -> ()
  return
}

// -----

func.func @unranked(%x: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @below {{'math.exp' op cannot be lowered on a tensor of unknown rank; 'tensor.cast' it to a ranked one}}
  %y = math.exp %x : tensor<*xf32>
  return %y : tensor<*xf32>
}

// -----

func.func @custom(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{'tosa.custom'; upstream's lowering of 'tosa' does not take this form, so write it with linalg}}
  %y = tosa.custom %x {domain_name = "a", implementation_attrs = "", operator_name = "b"} : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// expected-error @below {{it has the type 'tensor<?xf32>'; give it a static shape}}
ml_program.global private mutable @cache : tensor<?xf32>

// -----

// expected-error @below {{its resource '__elided__' has no data; export the module with its resources}}
memref.global @weights : memref<4xf32> = dense_resource<__elided__>

// -----

!sparse = tensor<8xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>
func.func @fills_in_zeros(%x: !sparse, %y: tensor<8xf32>) -> tensor<8xf32> {
  // expected-error @below {{the sparsifier cannot lower this kernel}}
  %result = linalg.exp ins(%x : !sparse) outs(%y : tensor<8xf32>) -> tensor<8xf32>
  return %result : tensor<8xf32>
}

// -----

func.func @no_bufferization(%x: tensor<2x3x3x5xf32>, %y: tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32> {
  // expected-error @below {{'linalg.winograd_filter_transform' op cannot be lowered on tensors; write it with 'linalg.generic'}}
  %result = linalg.winograd_filter_transform fmr(F_4_3) ins(%x : tensor<2x3x3x5xf32>) outs(%y : tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32>
  return %result : tensor<6x6x5x2xf32>
}

// -----

func.func @unsigned(%x: tensor<4xui8>) -> tensor<4xui8> {
  // expected-error @below {{'tosa.abs' op cannot be lowered on unsigned integers; use signed ones}}
  %y = tosa.abs %x : (tensor<4xui8>) -> tensor<4xui8>
  return %y : tensor<4xui8>
}

// -----

#sparse = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func @iterate(%x: tensor<8xf32, #sparse>) {
  // expected-error @below {{it has an iteration space; loop with 'sparse_tensor.foreach'}}
  %space = sparse_tensor.extract_iteration_space %x lvls = 0
      : tensor<8xf32, #sparse> -> !sparse_tensor.iter_space<#sparse, lvls = 0>
  return
}

// -----

func.func @stray(%x: f32) -> f32 {
  // expected-error @below {{'sparse_tensor.unary' op cannot be lowered: it has no 'linalg.generic' around it; write its body alone}}
  %result = sparse_tensor.unary %x : f32 to f32 present = {} absent = {}
  return %result : f32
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

// -----

func.func @unranked_tosa(%x: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @below {{'tosa.abs' op cannot be lowered on a tensor of unknown rank; give the function's arguments their ranks}}
  %y = tosa.abs %x : (tensor<*xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}

// -----

!sparse = tensor<8xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>

// Upstream would rewrite this for ever.
func.func @read_vector(%file: !llvm.ptr) -> !sparse {
  // expected-error @below {{it has one dimension; read a matrix of one row, and reshape that}}
  %x = sparse_tensor.new %file : !llvm.ptr to !sparse
  return %x : !sparse
}
