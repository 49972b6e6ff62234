// A 3x3 convolution of one image, as in a layer of ResNet. Input: the side of the
// result, and the number of channels, in and out. The image comes with its border.

!image = tensor<1x?x?x?xf32>
!filter = tensor<3x3x?x?xf32>
!buffer = memref<1x?x?x?xf32>

func.func @kernel(%image: !image, %filter: !filter, %out: !buffer)
    attributes {no_inline, passthrough = ["noinline"]} {
  %zero = arith.constant 0.0 : f32
  %init = bufferization.to_tensor %out restrict writable : !buffer to !image
  %zeros = linalg.fill ins(%zero : f32) outs(%init : !image) -> !image
  %features = linalg.conv_2d_nhwc_hwcf
      {dilations = dense<1> : tensor<2xi64>, strides = dense<1> : tensor<2xi64>}
      ins(%image, %filter : !image, !filter) outs(%zeros : !image) -> !image
  bufferization.materialize_in_destination %features in writable %out
      : (!image, !buffer) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %side = call @read_size() : () -> index
  %channels = call @read_size() : () -> index

  %padded = arith.addi %side, %c2 : index
  %pixels = memref.alloc(%padded, %padded, %channels) {alignment = 64} : !buffer
  %samples = memref.collapse_shape %pixels [[0, 1, 2, 3]]
      : !buffer into memref<?xf32>
  call @randomize(%samples, %c0) : (memref<?xf32>, index) -> ()
  %image = bufferization.to_tensor %pixels restrict : !buffer to !image

  %taps = memref.alloc(%channels, %channels) {alignment = 64}
      : memref<3x3x?x?xf32>
  %weights = memref.collapse_shape %taps [[0, 1, 2, 3]]
      : memref<3x3x?x?xf32> into memref<?xf32>
  %num_samples = memref.dim %samples, %c0 : memref<?xf32>
  call @randomize(%weights, %num_samples) : (memref<?xf32>, index) -> ()
  %filter = bufferization.to_tensor %taps restrict
      : memref<3x3x?x?xf32> to !filter

  %out = memref.alloc(%side, %side, %channels) {alignment = 64} : !buffer
  %flat = memref.collapse_shape %out [[0, 1, 2, 3]] : !buffer into memref<?xf32>

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    func.call @spoil(%flat) : (memref<?xf32>) -> ()
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%image, %filter, %out) : (!image, !filter, !buffer) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %checksum = func.call @checksum_floats(%flat) : (memref<?xf32>) -> i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
