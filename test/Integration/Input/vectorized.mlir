// RUN: %run_everywhere %s

// Code that is already vectorised: masked and transposing transfers, a contraction
// and a multi-dimensional reduction.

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

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %c301 = arith.constant 301 : index
  %c402 = arith.constant 402 : index
  %zero = arith.constant 0.0 : f64
  %a = call @make(%c402, %c8) : (index, index) -> !matrix
  %b = call @make(%c301, %c8) : (index, index) -> !matrix
  %c = call @make(%c402, %c301) : (index, index) -> !matrix
  %product = scf.forall (%i, %j) = (0, 0) to (402, 301) step (4, 8) shared_outs(%out = %c) -> !matrix {
    %h = affine.min affine_map<(i) -> (4, 402 - i)>(%i)
    %w = affine.min affine_map<(j) -> (8, 301 - j)>(%j)
    %tile = tensor.extract_slice %out[%i, %j] [%h, %w] [1, 1] : !matrix to !matrix
    %left = vector.transfer_read %a[%i, %c0], %zero : !matrix, vector<4x8xf64>
    %right = vector.transfer_read %b[%j, %c0], %zero {permutation_map = affine_map<(i, j) -> (j, i)>} : !matrix, vector<8x8xf64>
    %mask = vector.create_mask %h, %w : vector<4x8xi1>
    %old = vector.mask %mask { vector.transfer_read %tile[%c0, %c0], %zero {in_bounds = [true, true]} : !matrix, vector<4x8xf64> } : vector<4x8xi1> -> vector<4x8xf64>
    %new = vector.contract {
        indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
        iterator_types = ["parallel", "parallel", "reduction"]}
        %left, %right, %old : vector<4x8xf64>, vector<8x8xf64> into vector<4x8xf64>
    %done = vector.mask %mask { vector.transfer_write %new, %tile[%c0, %c0] {in_bounds = [true, true]} : vector<4x8xf64>, !matrix } : vector<4x8xi1> -> !matrix
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %done into %out[%i, %j] [%h, %w] [1, 1] : !matrix into !matrix
    }
  }
  call @check(%product) : (!matrix) -> ()

  %empty = tensor.empty(%c402) : tensor<?xf64>
  %sums = scf.forall (%i) = (0) to (402) step (2) shared_outs(%out = %empty) -> tensor<?xf64> {
    %init = vector.broadcast %zero : f64 to vector<2xf64>
    %pair = scf.for %j = %c0 to %c301 step %c8 iter_args(%acc = %init) -> vector<2xf64> {
      %left = arith.subi %c301, %j : index
      %mask = vector.create_mask %c2, %left : vector<2x8xi1>
      %v = vector.transfer_read %product[%i, %j], %zero : !matrix, vector<2x8xf64>
      %next = vector.mask %mask { vector.multi_reduction <add>, %v, %acc [1] : vector<2x8xf64> to vector<2xf64> } : vector<2x8xi1> -> vector<2xf64>
      scf.yield %next : vector<2xf64>
    }
    %slice = tensor.extract_slice %out[%i] [2] [1] : tensor<?xf64> to tensor<2xf64>
    %done = vector.transfer_write %pair, %slice[%c0] : vector<2xf64>, tensor<2xf64>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %done into %out[%i] [2] [1] : tensor<2xf64> into tensor<?xf64>
    }
  }
  call @check_vector(%sums) : (tensor<?xf64>) -> ()
  return
}

// CHECK:      -14204405
// CHECK-NEXT: -10518108
