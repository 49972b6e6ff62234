// RUN: %run_everywhere %s

// A x and transpose(A) y in five formats, which must all agree with dense code.

!matrix = tensor<?x?xf64>
!csr = tensor<400x600xf64, #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 32, crdWidth = 32}>>
!csc = tensor<400x600xf64, #sparse_tensor.encoding<{map = (i, j) -> (j : dense, i : compressed)}>>
!dcsr = tensor<400x600xf64, #sparse_tensor.encoding<{map = (i, j) -> (i : compressed, j : compressed)}>>
!coo = tensor<400x600xf64, #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton)}>>
!bsr = tensor<400x600xf64, #sparse_tensor.encoding<{map = (i, j) -> (i floordiv 2 : dense, j floordiv 4 : compressed, i mod 2 : dense, j mod 4 : dense)}>>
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

func.func private @check_vector(%v: tensor<?xf64>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %v, %c0 : tensor<?xf64>
  %t = tensor.expand_shape %v [[0, 1]] output_shape [%n, 1] : tensor<?xf64> into tensor<?x1xf64>
  %any = tensor.cast %t : tensor<?x1xf64> to !matrix
  call @check(%any) : (!matrix) -> ()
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

func.func private @csr(%dense: !dense, %x: tensor<600xf64>, %y: tensor<400xf64>) {
  %a = sparse_tensor.convert %dense : !dense to !csr
  %ax = linalg.matvec ins(%a, %x : !csr, tensor<600xf64>) outs(%y : tensor<400xf64>) -> tensor<400xf64>
  %ya = linalg.vecmat ins(%y, %a : tensor<400xf64>, !csr) outs(%x : tensor<600xf64>) -> tensor<600xf64>
  %both = tensor.concat dim(0) %ax, %ya : (tensor<400xf64>, tensor<600xf64>) -> tensor<?xf64>
  call @check_vector(%both) : (tensor<?xf64>) -> ()
  bufferization.dealloc_tensor %a : !csr
  return
}

func.func private @csc(%dense: !dense, %x: tensor<600xf64>, %y: tensor<400xf64>) {
  %a = sparse_tensor.convert %dense : !dense to !csc
  %ax = linalg.matvec ins(%a, %x : !csc, tensor<600xf64>) outs(%y : tensor<400xf64>) -> tensor<400xf64>
  %ya = linalg.vecmat ins(%y, %a : tensor<400xf64>, !csc) outs(%x : tensor<600xf64>) -> tensor<600xf64>
  %both = tensor.concat dim(0) %ax, %ya : (tensor<400xf64>, tensor<600xf64>) -> tensor<?xf64>
  call @check_vector(%both) : (tensor<?xf64>) -> ()
  bufferization.dealloc_tensor %a : !csc
  return
}

func.func private @dcsr(%dense: !dense, %x: tensor<600xf64>, %y: tensor<400xf64>) {
  %a = sparse_tensor.convert %dense : !dense to !dcsr
  %ax = linalg.matvec ins(%a, %x : !dcsr, tensor<600xf64>) outs(%y : tensor<400xf64>) -> tensor<400xf64>
  %ya = linalg.vecmat ins(%y, %a : tensor<400xf64>, !dcsr) outs(%x : tensor<600xf64>) -> tensor<600xf64>
  %both = tensor.concat dim(0) %ax, %ya : (tensor<400xf64>, tensor<600xf64>) -> tensor<?xf64>
  call @check_vector(%both) : (tensor<?xf64>) -> ()
  bufferization.dealloc_tensor %a : !dcsr
  return
}

func.func private @coo(%dense: !dense, %x: tensor<600xf64>, %y: tensor<400xf64>) {
  %a = sparse_tensor.convert %dense : !dense to !coo
  %ax = linalg.matvec ins(%a, %x : !coo, tensor<600xf64>) outs(%y : tensor<400xf64>) -> tensor<400xf64>
  %ya = linalg.vecmat ins(%y, %a : tensor<400xf64>, !coo) outs(%x : tensor<600xf64>) -> tensor<600xf64>
  %both = tensor.concat dim(0) %ax, %ya : (tensor<400xf64>, tensor<600xf64>) -> tensor<?xf64>
  call @check_vector(%both) : (tensor<?xf64>) -> ()
  bufferization.dealloc_tensor %a : !coo
  return
}

func.func private @bsr(%dense: !dense, %x: tensor<600xf64>, %y: tensor<400xf64>) {
  %a = sparse_tensor.convert %dense : !dense to !bsr
  %ax = linalg.matvec ins(%a, %x : !bsr, tensor<600xf64>) outs(%y : tensor<400xf64>) -> tensor<400xf64>
  %ya = linalg.vecmat ins(%y, %a : tensor<400xf64>, !bsr) outs(%x : tensor<600xf64>) -> tensor<600xf64>
  %both = tensor.concat dim(0) %ax, %ya : (tensor<400xf64>, tensor<600xf64>) -> tensor<?xf64>
  call @check_vector(%both) : (tensor<?xf64>) -> ()
  bufferization.dealloc_tensor %a : !bsr
  return
}

func.func @main() {
  %a = call @make_sparse() : () -> !dense
  %x = tensor.extract_slice %a[3, 0] [1, 600] [1, 1] : !dense to tensor<600xf64>
  %y = tensor.extract_slice %a[0, 5] [400, 1] [1, 1] : !dense to tensor<400xf64>
  %ax = linalg.matvec ins(%a, %x : !dense, tensor<600xf64>) outs(%y : tensor<400xf64>) -> tensor<400xf64>
  %ya = linalg.vecmat ins(%y, %a : tensor<400xf64>, !dense) outs(%x : tensor<600xf64>) -> tensor<600xf64>
  %both = tensor.concat dim(0) %ax, %ya : (tensor<400xf64>, tensor<600xf64>) -> tensor<?xf64>
  call @check_vector(%both) : (tensor<?xf64>) -> ()
  call @csr(%a, %x, %y) : (!dense, tensor<600xf64>, tensor<400xf64>) -> ()
  call @csc(%a, %x, %y) : (!dense, tensor<600xf64>, tensor<400xf64>) -> ()
  call @dcsr(%a, %x, %y) : (!dense, tensor<600xf64>, tensor<400xf64>) -> ()
  call @coo(%a, %x, %y) : (!dense, tensor<600xf64>, tensor<400xf64>) -> ()
  call @bsr(%a, %x, %y) : (!dense, tensor<600xf64>, tensor<400xf64>) -> ()
  return
}

// CHECK:      53281442996
// CHECK-NEXT: 53281442996
// CHECK-NEXT: 53281442996
// CHECK-NEXT: 53281442996
// CHECK-NEXT: 53281442996
// CHECK-NEXT: 53281442996
