// The sum of 0, 1, ..., 9,999,999. docs/tutorial.md follows the loop of @sum
// through every stage.
//
//   TPAL_STATS=1 build/bin/tpal-run examples/sum.mlir

func.func @sum(%numbers: tensor<?xi64>) -> i64 {
  %zero = arith.constant dense<0> : tensor<i64>
  %reduced = linalg.reduce { arith.addi } ins(%numbers : tensor<?xi64>)
      outs(%zero : tensor<i64>) dimensions = [0]
  %total = tensor.extract %reduced[] : tensor<i64>
  return %total : i64
}

func.func @main() {
  %n = arith.constant 10000000 : index
  %numbers = tensor.generate %n {
  ^bb0(%i: index):
    %number = arith.index_cast %i : index to i64
    tensor.yield %number : i64
  } : tensor<?xi64>
  %total = call @sum(%numbers) : (tensor<?xi64>) -> i64
  vector.print %total : i64
  return
}

// CHECK: 49999995000000
