// RUN: %run_everywhere %s

// Padding, concatenation, slices, and packing with partial tiles.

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

func.func @move(%a: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %c100 = arith.constant 100 : index
  %c200 = arith.constant 200 : index
  %seven = arith.constant 7.0 : f64
  %padded = tensor.pad %a low[1, 2] high[3, 4] {
  ^bb0(%i: index, %j: index):
    tensor.yield %seven : f64
  } : !matrix to !matrix
  call @check(%padded) : (!matrix) -> ()

  %both = tensor.concat dim(1) %a, %a : (!matrix, !matrix) -> !matrix
  call @check(%both) : (!matrix) -> ()

  %strided = tensor.extract_slice %both[1, 3] [%c100, %c200] [2, 3] : !matrix to !matrix
  %patched = tensor.insert_slice %strided into %both[5, 7] [%c100, %c200] [1, 1] : !matrix into !matrix
  call @check(%patched) : (!matrix) -> ()

  %rows = tensor.dim %a, %c0 : !matrix
  %columns = tensor.dim %a, %c1 : !matrix
  %m = arith.ceildivui %rows, %c8 : index
  %n = arith.ceildivui %columns, %c16 : index
  %tiles = tensor.empty(%n, %m) : tensor<?x?x8x16xf64>
  %packed = linalg.pack %a padding_value(%seven : f64) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [8, 16]
      into %tiles : !matrix -> tensor<?x?x8x16xf64>
  %flat = tensor.collapse_shape %packed [[0, 1], [2, 3]] : tensor<?x?x8x16xf64> into tensor<?x128xf64>
  %any = tensor.cast %flat : tensor<?x128xf64> to !matrix
  call @check(%any) : (!matrix) -> ()

  %empty = tensor.empty(%rows, %columns) : !matrix
  %unpacked = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [8, 16]
      into %empty : tensor<?x?x8x16xf64> -> !matrix
  call @check(%unpacked) : (!matrix) -> ()
  call @check(%a) : (!matrix) -> ()
  return
}

func.func @main() {
  %c301 = arith.constant 301 : index
  %c403 = arith.constant 403 : index
  %a = call @make(%c301, %c403) : (index, index) -> !matrix
  call @move(%a) : (!matrix) -> ()
  return
}

// CHECK:      209128506
// CHECK-NEXT: -81680232
// CHECK-NEXT: -81632576
// CHECK-NEXT: 949537424
// CHECK-NEXT: -28508316
// CHECK-NEXT: -28508316
