// RUN: %run_everywhere %s

// A convolution, pooling, a batched product, a transpose, a broadcast and
// elementwise ops, as a small network would use them.

!matrix = tensor<?x?xf64>

// Small pseudo-random integers, so that sums of floats are exact.
func.func private @make(%rows: index, %columns: index) -> !matrix {
  %t = tensor.generate %rows, %columns {
  ^bb0(%i: index, %j: index):
    %k = affine.apply affine_map<(i, j) -> ((i * 7919 + j * 104729) mod 1009 mod 23 - 11)>(%i, %j)
    %n = arith.index_cast %k : index to i64
    %x = arith.sitofp %n : i64 to f64
    tensor.yield %x : f64
  } : !matrix
  return %t : !matrix
}

// Prints a sum in which each position has its own weight.
func.func private @check(%t: !matrix) {
  %zero = arith.constant dense<0> : tensor<i64>
  %sum = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>],
      iterator_types = ["reduction", "reduction"]}
      ins(%t : !matrix) outs(%zero : tensor<i64>) {
  ^bb0(%x: f64, %acc: i64):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = affine.apply affine_map<(i, j) -> (i * 31 + j * 17 + 1)>(%i, %j)
    %weight = arith.index_cast %k : index to i64
    %n = arith.fptosi %x : f64 to i64
    %term = arith.muli %n, %weight : i64
    %next = arith.addi %acc, %term : i64
    linalg.yield %next : i64
  } -> tensor<i64>
  %result = tensor.extract %sum[] : tensor<i64>
  vector.print %result : i64
  return
}

func.func @main() {
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index
  %c36 = arith.constant 36 : index
  %c4356 = arith.constant 4356 : index
  %zero = arith.constant 0.0 : f64
  %pixels = call @make(%c4356, %c4) : (index, index) -> !matrix
  %flat_image = tensor.cast %pixels : !matrix to tensor<4356x4xf64>
  %image = tensor.expand_shape %flat_image [[0, 1, 2], [3]] output_shape [1, 66, 66, 4] : tensor<4356x4xf64> into tensor<1x66x66x4xf64>
  %weights = call @make(%c36, %c32) : (index, index) -> !matrix
  %flat_filter = tensor.cast %weights : !matrix to tensor<36x32xf64>
  %filter = tensor.expand_shape %flat_filter [[0, 1, 2], [3]] output_shape [3, 3, 4, 32] : tensor<36x32xf64> into tensor<3x3x4x32xf64>

  %bias = tensor.extract_slice %flat_filter[5, 0] [1, 32] [1, 1] : tensor<36x32xf64> to tensor<32xf64>
  %e0 = tensor.empty() : tensor<1x64x64x32xf64>
  %biased = linalg.broadcast ins(%bias : tensor<32xf64>) outs(%e0 : tensor<1x64x64x32xf64>) dimensions = [0, 1, 2]
  %conv = linalg.conv_2d_nhwc_hwcf ins(%image, %filter : tensor<1x66x66x4xf64>, tensor<3x3x4x32xf64>)
      outs(%biased : tensor<1x64x64x32xf64>) -> tensor<1x64x64x32xf64>
  %zeros = linalg.fill ins(%zero : f64) outs(%e0 : tensor<1x64x64x32xf64>) -> tensor<1x64x64x32xf64>
  %relu = linalg.max ins(%conv, %zeros : tensor<1x64x64x32xf64>, tensor<1x64x64x32xf64>)
      outs(%e0 : tensor<1x64x64x32xf64>) -> tensor<1x64x64x32xf64>

  %window = tensor.empty() : tensor<2x2xf64>
  %lowest = arith.constant dense<-1.0> : tensor<1x32x32x32xf64>
  %pooled = linalg.pooling_nhwc_max {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%relu, %window : tensor<1x64x64x32xf64>, tensor<2x2xf64>)
      outs(%lowest : tensor<1x32x32x32xf64>) -> tensor<1x32x32x32xf64>

  %batch = tensor.collapse_shape %pooled [[0, 1], [2], [3]] : tensor<1x32x32x32xf64> into tensor<32x32x32xf64>
  %e1 = tensor.empty() : tensor<32x32x32xf64>
  %turned = linalg.transpose ins(%batch : tensor<32x32x32xf64>) outs(%e1 : tensor<32x32x32xf64>) permutation = [2, 0, 1]
  %product = linalg.batch_matmul ins(%batch, %turned : tensor<32x32x32xf64>, tensor<32x32x32xf64>)
      outs(%batch : tensor<32x32x32xf64>) -> tensor<32x32x32xf64>
  %difference = arith.subf %turned, %product : tensor<32x32x32xf64>
  %size = math.absf %difference : tensor<32x32x32xf64>
  %twice = linalg.map { arith.addf } ins(%size, %size : tensor<32x32x32xf64>, tensor<32x32x32xf64>) outs(%e1 : tensor<32x32x32xf64>)

  %flat = tensor.collapse_shape %twice [[0, 1], [2]] : tensor<32x32x32xf64> into tensor<1024x32xf64>
  %result = tensor.cast %flat : tensor<1024x32xf64> to !matrix
  call @check(%result) : (!matrix) -> ()
  return
}

// CHECK:      930016556844148
