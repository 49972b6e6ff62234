// For spmv.mlir: the row of rank r has 1 + n / (r + 3) entries (Zipf's law), in
// random columns. With a million rows the longest holds 2.5% of the entries,
// near the 3% of the TPAL paper's matrix.

func.func private @row_length(%row: index, %n: index) -> index {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  // Multiplying by a prime above n permutes the ranks, which scatters the long
  // rows over the matrix.
  %prime = arith.constant 2654435761 : index
  %scattered = arith.muli %row, %prime : index
  %rank = arith.remui %scattered, %n : index
  %divisor = arith.addi %rank, %c3 : index
  %extra = arith.divui %n, %divisor : index
  %length = arith.addi %extra, %c1 : index
  return %length : index
}

func.func private @column(%row: index, %k: index, %n: index) -> index {
  %column = call @random_column(%row, %k, %n) : (index, index, index) -> index
  return %column : index
}
