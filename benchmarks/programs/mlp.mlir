// A perceptron with two hidden layers, which sorts a batch into ten classes. Input:
// the size of the batch, of one input, and of a hidden layer.

!vector = tensor<?xf32>
!matrix = tensor<?x?xf32>
!buffer = memref<?x?xf32>

#each = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>

// max(x * weights + bias, 0)
func.func private @layer(%x: !matrix, %weights: !matrix, %bias: !vector,
                         %init: !matrix) -> !matrix {
  %zero = arith.constant 0.0 : f32
  %zeros = linalg.fill ins(%zero : f32) outs(%init : !matrix) -> !matrix
  %product = linalg.matmul ins(%x, %weights : !matrix, !matrix)
      outs(%zeros : !matrix) -> !matrix
  %biased = linalg.generic {indexing_maps = [#each, #column, #each],
                            iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : !matrix, !vector) outs(%init : !matrix) {
  ^bb0(%sum: f32, %offset: f32, %unused: f32):
    %shifted = arith.addf %sum, %offset : f32
    linalg.yield %shifted : f32
  } -> !matrix
  %active = linalg.generic {indexing_maps = [#each, #each],
                            iterator_types = ["parallel", "parallel"]}
      ins(%biased : !matrix) outs(%init : !matrix) {
  ^bb0(%shifted: f32, %unused: f32):
    %positive = arith.maximumf %shifted, %zero : f32
    linalg.yield %positive : f32
  } -> !matrix
  return %active : !matrix
}

func.func @kernel(%x: !matrix, %w1: !matrix, %b1: !vector, %w2: !matrix,
                  %b2: !vector, %w3: !matrix, %b3: !vector, %out: !buffer)
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %batch = tensor.dim %x, %c0 : !matrix
  %hidden = tensor.dim %b1, %c0 : !vector
  %empty1 = tensor.empty(%batch, %hidden) : !matrix
  %h1 = call @layer(%x, %w1, %b1, %empty1)
      : (!matrix, !matrix, !vector, !matrix) -> !matrix
  %empty2 = tensor.empty(%batch, %hidden) : !matrix
  %h2 = call @layer(%h1, %w2, %b2, %empty2)
      : (!matrix, !matrix, !vector, !matrix) -> !matrix
  %init = bufferization.to_tensor %out restrict writable : !buffer to !matrix
  %scores = call @layer(%h2, %w3, %b3, %init)
      : (!matrix, !matrix, !vector, !matrix) -> !matrix
  bufferization.materialize_in_destination %scores in writable %out
      : (!matrix, !buffer) -> ()
  return
}

// Array number %k is keyed from 2^32 * %k on.
func.func @main() {
  %classes = arith.constant 10 : index
  %key0 = arith.constant 0x000000000 : index
  %key1 = arith.constant 0x100000000 : index
  %key2 = arith.constant 0x200000000 : index
  %key3 = arith.constant 0x300000000 : index
  %key4 = arith.constant 0x400000000 : index
  %key5 = arith.constant 0x500000000 : index
  %key6 = arith.constant 0x600000000 : index
  %batch = call @read_size() : () -> index
  %inputs = call @read_size() : () -> index
  %hidden = call @read_size() : () -> index

  %x_data = call @random_matrix(%batch, %inputs, %key0)
      : (index, index, index) -> !buffer
  %x = bufferization.to_tensor %x_data restrict : !buffer to !matrix
  %w1_data = call @random_matrix(%inputs, %hidden, %key1)
      : (index, index, index) -> !buffer
  %w1 = bufferization.to_tensor %w1_data restrict : !buffer to !matrix
  %b1_data = call @random_floats(%hidden, %key2)
      : (index, index) -> memref<?xf32>
  %b1 = bufferization.to_tensor %b1_data restrict : memref<?xf32> to !vector
  %w2_data = call @random_matrix(%hidden, %hidden, %key3)
      : (index, index, index) -> !buffer
  %w2 = bufferization.to_tensor %w2_data restrict : !buffer to !matrix
  %b2_data = call @random_floats(%hidden, %key4)
      : (index, index) -> memref<?xf32>
  %b2 = bufferization.to_tensor %b2_data restrict : memref<?xf32> to !vector
  %w3_data = call @random_matrix(%hidden, %classes, %key5)
      : (index, index, index) -> !buffer
  %w3 = bufferization.to_tensor %w3_data restrict : !buffer to !matrix
  %b3_data = call @random_floats(%classes, %key6)
      : (index, index) -> memref<?xf32>
  %b3 = bufferization.to_tensor %b3_data restrict : memref<?xf32> to !vector
  %out = memref.alloc(%batch, %classes) {alignment = 64} : !buffer
  %flat = memref.collapse_shape %out [[0, 1]] : !buffer into memref<?xf32>

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    func.call @spoil(%flat) : (memref<?xf32>) -> ()
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%x, %w1, %b1, %w2, %b2, %w3, %b3, %out)
        : (!matrix, !matrix, !vector, !matrix, !vector, !matrix, !vector, !buffer)
        -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %checksum = func.call @checksum_floats(%flat) : (memref<?xf32>) -> i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
