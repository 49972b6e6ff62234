// RUN: %run_everywhere %s

// Softmax along each axis, on tensors and in place on a memref. Each line of the
// result must sum to 1 and keep the ratios of the exponentials.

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

func.func private @sum_of_squares(%p: !matrix) {
  %init = arith.constant dense<0.0> : tensor<f64>
  %squares = arith.mulf %p, %p : !matrix
  %sums:2 = linalg.reduce ins(%p, %squares : !matrix, !matrix) outs(%init, %init : tensor<f64>, tensor<f64>) dimensions = [0, 1]
    (%x: f64, %y: f64, %a: f64, %b: f64) {
      %s = arith.addf %a, %x : f64
      %t = arith.addf %b, %y : f64
      linalg.yield %s, %t : f64, f64
    }
  %lines = tensor.extract %sums#0[] : tensor<f64>
  %squared = tensor.extract %sums#1[] : tensor<f64>
  vector.print %lines : f64
  vector.print %squared : f64
  return
}

func.func @main() {
  %c300 = arith.constant 300 : index
  %c500 = arith.constant 500 : index
  %a = call @make(%c300, %c500) : (index, index) -> !matrix
  %empty = tensor.empty(%c300, %c500) : !matrix
  %rows = linalg.softmax dimension(1) ins(%a : !matrix) outs(%empty : !matrix) -> !matrix
  call @sum_of_squares(%rows) : (!matrix) -> ()
  %columns = linalg.softmax dimension(0) ins(%a : !matrix) outs(%empty : !matrix) -> !matrix
  call @sum_of_squares(%columns) : (!matrix) -> ()

  %buffer = memref.alloc(%c300, %c500) : memref<?x?xf64>
  bufferization.materialize_in_destination %a in writable %buffer : (!matrix, memref<?x?xf64>) -> ()
  linalg.softmax dimension(1) ins(%buffer : memref<?x?xf64>) outs(%buffer : memref<?x?xf64>)
  %again = bufferization.to_tensor %buffer restrict : memref<?x?xf64> to !matrix
  call @sum_of_squares(%again) : (!matrix) -> ()
  memref.dealloc %buffer : memref<?x?xf64>
  return
}

// CHECK:      300
// CHECK-NEXT: 6.50558
// CHECK-NEXT: 500
// CHECK-NEXT: 18.0569
// CHECK-NEXT: 300
// CHECK-NEXT: 6.50558
