// For spmv.mlir: rows of 1 to 100 entries, uniformly, in random columns.

func.func private @row_length(%row: index, %n: index) -> index {
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %extra = call @random_below(%row, %c100) : (index, index) -> index
  %length = arith.addi %extra, %c1 : index
  return %length : index
}

func.func private @column(%row: index, %k: index, %n: index) -> index {
  %column = call @random_column(%row, %k, %n) : (index, index, index) -> index
  return %column : index
}
