// RUN: %run_everywhere %s

// Code that is already tiled: a product in an scf.forall with partial tiles, and
// parallel loops whose iterations write a tensor that is defined above them.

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

func.func private @check_vector(%v: tensor<?xf64>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %v, %c0 : tensor<?xf64>
  %t = tensor.expand_shape %v [[0, 1]] output_shape [%n, 1] : tensor<?xf64> into tensor<?x1xf64>
  %any = tensor.cast %t : tensor<?x1xf64> to !matrix
  call @check(%any) : (!matrix) -> ()
  return
}

func.func @product(%a: !matrix, %b: !matrix, %c: !matrix) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %m = tensor.dim %c, %c0 : !matrix
  %n = tensor.dim %c, %c1 : !matrix
  %k = tensor.dim %a, %c1 : !matrix
  %result = scf.forall (%i, %j) = (0, 0) to (%m, %n) step (32, 32) shared_outs(%out = %c) -> !matrix {
    %h = affine.min affine_map<(i)[m] -> (32, m - i)>(%i)[%m]
    %w = affine.min affine_map<(j)[n] -> (32, n - j)>(%j)[%n]
    %left = tensor.extract_slice %a[%i, 0] [%h, %k] [1, 1] : !matrix to !matrix
    %right = tensor.extract_slice %b[0, %j] [%k, %w] [1, 1] : !matrix to !matrix
    %tile = tensor.extract_slice %out[%i, %j] [%h, %w] [1, 1] : !matrix to !matrix
    %cleared = linalg.fill ins(%zero : f64) outs(%tile : !matrix) -> !matrix
    %done = linalg.matmul ins(%left, %right : !matrix, !matrix) outs(%cleared : !matrix) -> !matrix
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %done into %out[%i, %j] [%h, %w] [1, 1] : !matrix into !matrix
    }
  }
  return %result : !matrix
}

func.func @scratch(%a: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %zero = arith.constant 0.0 : f64
  %rows = tensor.dim %a, %c0 : !matrix
  %empty = tensor.empty() : tensor<200xf64>
  %init = tensor.from_elements %zero : tensor<f64>
  %total = scf.parallel (%i) = (%c0) to (%rows) step (%c1) init (%zero) -> f64 {
    %row = tensor.extract_slice %a[%i, 0] [1, 200] [1, 1] : !matrix to tensor<200xf64>
    %sizes = linalg.abs ins(%row : tensor<200xf64>) outs(%empty : tensor<200xf64>) -> tensor<200xf64>
    %dot = linalg.dot ins(%sizes, %row : tensor<200xf64>, tensor<200xf64>) outs(%init : tensor<f64>) -> tensor<f64>
    %x = tensor.extract %dot[] : tensor<f64>
    %y = tensor.extract %sizes[%c7] : tensor<200xf64>
    %z = arith.addf %x, %y : f64
    scf.reduce(%z : f64) {
    ^bb0(%lhs: f64, %rhs: f64):
      %sum = arith.addf %lhs, %rhs : f64
      scf.reduce.return %sum : f64
    }
  }
  %n = arith.fptosi %total : f64 to i64
  vector.print %n : i64
  return
}

func.func @sum_of_rows(%a: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %a, %c0 : !matrix
  %init = arith.constant dense<1.0> : tensor<200xf64>
  %total = scf.parallel (%i) = (%c0) to (%rows) step (%c1) init (%init) -> tensor<200xf64> {
    %row = tensor.extract_slice %a[%i, 0] [1, 200] [1, 1] : !matrix to tensor<200xf64>
    scf.reduce(%row : tensor<200xf64>) {
    ^bb0(%lhs: tensor<200xf64>, %rhs: tensor<200xf64>):
      %sum = arith.addf %lhs, %rhs : tensor<200xf64>
      scf.reduce.return %sum : tensor<200xf64>
    }
  }
  %any = tensor.cast %total : tensor<200xf64> to tensor<?xf64>
  call @check_vector(%any) : (tensor<?xf64>) -> ()
  return
}

func.func @main() {
  %c30 = arith.constant 30 : index
  %c203 = arith.constant 203 : index
  %c500 = arith.constant 500 : index
  %a = call @make(%c500, %c30) : (index, index) -> !matrix
  %b = call @make(%c30, %c203) : (index, index) -> !matrix
  %empty = tensor.empty(%c500, %c203) : !matrix
  %c = call @product(%a, %b, %empty) : (!matrix, !matrix, !matrix) -> !matrix
  call @check(%c) : (!matrix) -> ()
  call @scratch(%c) : (!matrix) -> ()
  call @sum_of_rows(%c) : (!matrix) -> ()
  return
}

// CHECK:      216806953
// CHECK-NEXT: 228254509
// CHECK-NEXT: 1647492
