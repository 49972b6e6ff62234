// For mergesort.mlir: keys drawn uniformly from 2^30 values.

func.func private @key(%i: index) -> index {
  %bound = arith.constant 0x40000000 : index
  %key = call @random_below(%i, %bound) : (index, index) -> index
  return %key : index
}
