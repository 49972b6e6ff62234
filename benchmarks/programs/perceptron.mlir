// A small neural network: two layers with tanh, and a third with softmax. It takes
// a batch of 256 images, and the weights of each layer.

!images = tensor<256x784xf32>
!first = tensor<256x1024xf32>
!second = tensor<256x512xf32>
!scores = tensor<256x10xf32>

func.func @classify(%images: !images, %w1: tensor<784x1024xf32>,
                    %w2: tensor<1024x512xf32>, %w3: tensor<512x10xf32>) -> !scores {
  %zero = arith.constant 0.0 : f32

  %empty1 = tensor.empty() : !first
  %zeros1 = linalg.fill ins(%zero : f32) outs(%empty1 : !first) -> !first
  %sums1 = linalg.matmul ins(%images, %w1 : !images, tensor<784x1024xf32>)
      outs(%zeros1 : !first) -> !first
  %layer1 = math.tanh %sums1 : !first

  %empty2 = tensor.empty() : !second
  %zeros2 = linalg.fill ins(%zero : f32) outs(%empty2 : !second) -> !second
  %sums2 = linalg.matmul ins(%layer1, %w2 : !first, tensor<1024x512xf32>)
      outs(%zeros2 : !second) -> !second
  %layer2 = math.tanh %sums2 : !second

  %empty3 = tensor.empty() : !scores
  %zeros3 = linalg.fill ins(%zero : f32) outs(%empty3 : !scores) -> !scores
  %sums3 = linalg.matmul ins(%layer2, %w3 : !second, tensor<512x10xf32>)
      outs(%zeros3 : !scores) -> !scores
  %scores = linalg.softmax dimension(1) ins(%sums3 : !scores)
      outs(%empty3 : !scores) -> !scores
  return %scores : !scores
}
