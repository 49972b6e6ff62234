// The softmax of each row of a matrix. Input: its rows and columns.
//
// The scores are the logarithms of whole weights. So a probability, times the
// total weight of its row, rounds to its own weight however the sum was grouped.

!matrix = tensor<?x?xf32>
!buffer = memref<?x?xf32>

func.func @kernel(%scores: !matrix, %out: !buffer)
    attributes {no_inline, passthrough = ["noinline"]} {
  %init = bufferization.to_tensor %out restrict writable : !buffer to !matrix
  %shares = linalg.softmax dimension(1) ins(%scores : !matrix)
      outs(%init : !matrix) -> !matrix
  bufferization.materialize_in_destination %shares in writable %out
      : (!matrix, !buffer) -> ()
  return
}

// 1 + 1237 * position mod 4093
func.func private @weight(%position: index) -> f64 {
  %c1 = arith.constant 1 : index
  %stride = arith.constant 1237 : index
  %period = arith.constant 4093 : index
  %spread = arith.muli %position, %stride : index
  %phase = arith.remui %spread, %period : index
  %weight = arith.addi %phase, %c1 : index
  %number = arith.index_cast %weight : index to i32
  %value = arith.sitofp %number : i32 to f64
  return %value : f64
}

func.func private @checksum_weights(%shares: memref<?xf32>, %columns: index)
    -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %no_weight = arith.constant 0.0 : f64
  %half = arith.constant 0.5 : f64
  %n = memref.dim %shares, %c0 : memref<?xf32>
  %checksum = scf.for %row = %c0 to %n step %columns
      iter_args(%before = %zero) -> i64 {
    %end = arith.addi %row, %columns : index
    %total = scf.for %i = %row to %end step %c1
        iter_args(%sum = %no_weight) -> f64 {
      %weight = func.call @weight(%i) : (index) -> f64
      %next = arith.addf %sum, %weight : f64
      scf.yield %next : f64
    }
    %after = scf.for %i = %row to %end step %c1 iter_args(%sum = %before) -> i64 {
      %share = memref.load %shares[%i] : memref<?xf32>
      %wide = arith.extf %share : f32 to f64
      %weight = arith.mulf %wide, %total : f64
      %raised = arith.addf %weight, %half : f64
      %rounded = arith.fptosi %raised : f64 to i64
      %next = func.call @add_to_checksum(%sum, %i, %rounded)
          : (i64, index, i64) -> i64
      scf.yield %next : i64
    }
    scf.yield %after : i64
  }
  return %checksum : i64
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = call @read_size() : () -> index
  %columns = call @read_size() : () -> index
  %n = arith.muli %rows, %columns : index
  %matrix = memref.alloc(%rows, %columns) {alignment = 64} : !buffer
  %logarithms = memref.collapse_shape %matrix [[0, 1]]
      : !buffer into memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %weight = func.call @weight(%i) : (index) -> f64
    %narrow = arith.truncf %weight : f64 to f32
    %score = math.log %narrow : f32
    memref.store %score, %logarithms[%i] : memref<?xf32>
  }
  %scores = bufferization.to_tensor %matrix restrict : !buffer to !matrix
  %out = memref.alloc(%rows, %columns) {alignment = 64} : !buffer
  %flat = memref.collapse_shape %out [[0, 1]] : !buffer into memref<?xf32>

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    func.call @spoil(%flat) : (memref<?xf32>) -> ()
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%scores, %out) : (!matrix, !buffer) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %checksum = func.call @checksum_weights(%flat, %columns)
        : (memref<?xf32>, index) -> i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
