// The product of two square matrices. Input: their side.

!matrix = tensor<?x?xf32>
!buffer = memref<?x?xf32>

func.func @kernel(%a: !matrix, %b: !matrix, %out: !buffer)
    attributes {no_inline, passthrough = ["noinline"]} {
  %zero = arith.constant 0.0 : f32
  %init = bufferization.to_tensor %out restrict writable : !buffer to !matrix
  %zeros = linalg.fill ins(%zero : f32) outs(%init : !matrix) -> !matrix
  %product = linalg.matmul ins(%a, %b : !matrix, !matrix)
      outs(%zeros : !matrix) -> !matrix
  bufferization.materialize_in_destination %product in writable %out
      : (!matrix, !buffer) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %n = call @read_size() : () -> index
  %elements = arith.muli %n, %n : index
  %left = call @random_matrix(%n, %n, %c0) : (index, index, index) -> !buffer
  %right = call @random_matrix(%n, %n, %elements)
      : (index, index, index) -> !buffer
  %a = bufferization.to_tensor %left restrict : !buffer to !matrix
  %b = bufferization.to_tensor %right restrict : !buffer to !matrix
  %out = memref.alloc(%n, %n) {alignment = 64} : !buffer
  %flat = memref.collapse_shape %out [[0, 1]] : !buffer into memref<?xf32>

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    func.call @spoil(%flat) : (memref<?xf32>) -> ()
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%a, %b, %out) : (!matrix, !matrix, !buffer) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %checksum = func.call @checksum_floats(%flat) : (memref<?xf32>) -> i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
