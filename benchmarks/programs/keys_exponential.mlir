// For mergesort.mlir: keys whose frequency halves with every 1024 values, so
// that most have many duplicates.

func.func private @key(%i: index) -> index {
  %c1 = arith.constant 1 : index
  %c1024 = arith.constant 1024 : index
  %words = arith.constant 0x100000000 : index
  %even = arith.addi %i, %i : index
  %odd = arith.addi %even, %c1 : index
  // A random word starts with h zeros once in 2^(h + 1) draws.
  %draw = call @random_below(%even, %words) : (index, index) -> index
  %nonzero = arith.ori %draw, %c1 : index
  %word = arith.index_cast %nonzero : index to i32
  %zeros = math.ctlz %word : i32
  %halvings = arith.index_cast %zeros : i32 to index
  %base = arith.muli %halvings, %c1024 : index
  %offset = call @random_below(%odd, %c1024) : (index, index) -> index
  %key = arith.addi %base, %offset : index
  return %key : index
}
