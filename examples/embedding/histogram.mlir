// Counts each sample in its bin, and returns the sum of the samples.
func.func @histogram(%samples: memref<?xi64>, %bins: memref<?xi64>) -> i64
    attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %num_samples = memref.dim %samples, %c0 : memref<?xi64>
  %num_bins = memref.dim %bins, %c0 : memref<?xi64>
  %total = scf.parallel (%i) = (%c0) to (%num_samples) step (%c1)
      init (%zero) -> i64 {
    %sample = memref.load %samples[%i] : memref<?xi64>
    %bin = arith.index_cast %sample : i64 to index
    %fits = arith.cmpi ult, %bin, %num_bins : index
    cf.assert %fits, "a sample has no bin"
    memref.atomic_rmw addi %one, %bins[%bin] : (i64, memref<?xi64>) -> i64
    scf.reduce(%sample : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %sum = arith.addi %lhs, %rhs : i64
      scf.reduce.return %sum : i64
    }
  }
  return %total : i64
}
