// RUN: %run_everywhere %s

// Reductions over each axis of wide, narrow and empty matrices of dynamic shape.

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

func.func @reduce(%rows: index, %columns: index) {
  %one = arith.constant 1.0 : f64
  %a = call @make(%rows, %columns) : (index, index) -> !matrix
  %per_row = tensor.splat %one[%rows] : tensor<?xf64>
  %per_column = tensor.splat %one[%columns] : tensor<?xf64>
  %row_sums = linalg.reduce { arith.addf } ins(%a : !matrix) outs(%per_row : tensor<?xf64>) dimensions = [1]
  call @check_vector(%row_sums) : (tensor<?xf64>) -> ()
  %column_sums = linalg.reduce { arith.addf } ins(%a : !matrix) outs(%per_column : tensor<?xf64>) dimensions = [0]
  call @check_vector(%column_sums) : (tensor<?xf64>) -> ()
  %product = linalg.vecmat ins(%row_sums, %a : tensor<?xf64>, !matrix) outs(%per_column : tensor<?xf64>) -> tensor<?xf64>
  call @check_vector(%product) : (tensor<?xf64>) -> ()

  // An elementwise output beside a reduced one.
  %squares, %norms = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      outs(%a, %per_row : !matrix, tensor<?xf64>) {
  ^bb0(%x: f64, %acc: f64):
    %square = arith.mulf %x, %x : f64
    %sum = arith.addf %acc, %square : f64
    linalg.yield %square, %sum : f64, f64
  } -> (!matrix, tensor<?xf64>)
  call @check(%squares) : (!matrix) -> ()
  call @check_vector(%norms) : (tensor<?xf64>) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c41 = arith.constant 41 : index
  %c100 = arith.constant 100 : index
  %c301 = arith.constant 301 : index
  %c1003 = arith.constant 1003 : index
  %c5000 = arith.constant 5000 : index
  %c50000 = arith.constant 50000 : index
  call @reduce(%c301, %c1003) : (index, index) -> ()
  call @reduce(%c50000, %c3) : (index, index) -> ()
  call @reduce(%c5000, %c41) : (index, index) -> ()
  call @reduce(%c100, %c0) : (index, index) -> ()
  return
}

// CHECK:      -40738851
// CHECK-NEXT: -124994475
// CHECK-NEXT: 9516817567
// CHECK-NEXT: 174248108266
// CHECK-NEXT: 61549389059
// CHECK-NEXT: 35223453697
// CHECK-NEXT: -143901
// CHECK-NEXT: 552233949
// CHECK-NEXT: 5095650939192
// CHECK-NEXT: 5134288440569
// CHECK-NEXT: -76187180
// CHECK-NEXT: -3713674
// CHECK-NEXT: 4163390724
// CHECK-NEXT: 699284110103
// CHECK-NEXT: 696616349130
// CHECK-NEXT: 153550
// CHECK-NEXT: 0
// CHECK-NEXT: 0
// CHECK-NEXT: 0
// CHECK-NEXT: 153550
