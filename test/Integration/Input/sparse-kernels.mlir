// RUN: %run_everywhere %s

// A sum, a product with a dense matrix, scaling in place, and kernels that
// co-iterate and have sparse results.

!matrix = tensor<?x?xf64>
#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
!csr = tensor<400x600xf64, #csr>
!tall = tensor<600x20xf64, #csr>
!short = tensor<400x20xf64, #csr>
!dcsr = tensor<400x600xf64, #sparse_tensor.encoding<{map = (i, j) -> (i : compressed, j : compressed)}>>
!dense = tensor<400x600xf64>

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

func.func private @make_sparse() -> !dense {
  %c400 = arith.constant 400 : index
  %c600 = arith.constant 600 : index
  %zero = arith.constant 0.0 : f64
  %any = call @make(%c400, %c600) : (index, index) -> !matrix
  %a = tensor.cast %any : !matrix to !dense
  %zeros = arith.constant dense<0.0> : !dense
  %positive = arith.maximumf %a, %zeros : !dense
  return %positive : !dense
}

func.func private @check_sparse(%a: !csr) {
  %dense = sparse_tensor.convert %a : !csr to !dense
  %any = tensor.cast %dense : !dense to !matrix
  call @check(%any) : (!matrix) -> ()
  return
}

func.func @main() {
  %c20 = arith.constant 20 : index
  %c400 = arith.constant 400 : index
  %c600 = arith.constant 600 : index
  %dense = call @make_sparse() : () -> !dense
  %a = sparse_tensor.convert %dense : !dense to !csr
  %b = sparse_tensor.convert %a : !csr to !dcsr

  %init = arith.constant dense<5.0> : tensor<f64>
  %sum = linalg.reduce { arith.addf } ins(%b : !dcsr) outs(%init : tensor<f64>) dimensions = [0, 1]
  %total = tensor.extract %sum[] : tensor<f64>
  vector.print %total : f64

  %right = call @make(%c600, %c20) : (index, index) -> !matrix
  %out = call @make(%c400, %c20) : (index, index) -> !matrix
  %product = linalg.matmul ins(%a, %right : !csr, !matrix) outs(%out : !matrix) -> !matrix
  call @check(%product) : (!matrix) -> ()

  %three = arith.constant 3.0 : f64
  %scaled = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%a : !csr) {
  ^bb0(%x: f64):
    %y = arith.mulf %x, %three : f64
    linalg.yield %y : f64
  } -> !csr
  call @check_sparse(%scaled) : (!csr) -> ()

  %empty = tensor.empty() : !csr
  %union = linalg.add ins(%scaled, %b : !csr, !dcsr) outs(%empty : !csr) -> !csr
  call @check_sparse(%union) : (!csr) -> ()

  %columns = tensor.cast %right : !matrix to tensor<600x20xf64>
  %c = sparse_tensor.convert %columns : tensor<600x20xf64> to !tall
  %none = tensor.empty() : !short
  %sparse_product = linalg.matmul ins(%union, %c : !csr, !tall) outs(%none : !short) -> !short
  %entries = sparse_tensor.number_of_entries %sparse_product : !short
  vector.print %entries : index

  bufferization.dealloc_tensor %scaled : !csr
  bufferization.dealloc_tensor %b : !dcsr
  bufferization.dealloc_tensor %union : !csr
  bufferization.dealloc_tensor %c : !tall
  bufferization.dealloc_tensor %sparse_product : !short
  return
}

// CHECK:      683501
// CHECK-NEXT: -3326671156
// CHECK-NEXT: 23123985948
// CHECK-NEXT: 30831981264
// CHECK-NEXT: 8000
