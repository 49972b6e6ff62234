// For spmv.mlir: the first row, the first column and the diagonal. One row
// holds a third of the entries, and every other row holds two.
//
//   x x x x
//   x x . .
//   x . x .
//   x . . x

func.func private @row_length(%row: index, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %is_first = arith.cmpi eq, %row, %c0 : index
  %length = arith.select %is_first, %n, %c2 : index
  return %length : index
}

func.func private @column(%row: index, %k: index, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %is_first = arith.cmpi eq, %row, %c0 : index
  %edge_or_diagonal = arith.muli %k, %row : index
  %column = arith.select %is_first, %k, %edge_or_diagonal : index
  return %column : index
}
