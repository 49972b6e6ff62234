// Tests replace NAME, to make several kernels of one shape.

func.func private @step(%x: i64) -> i64 {
  %three = arith.constant 3 : i64
  %rest = arith.remui %x, %three : i64
  return %rest : i64
}

func.func private @sum(%n: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %total = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero) -> i64 {
    %x = arith.index_cast %i : index to i64
    %term = func.call @step(%x) : (i64) -> i64
    scf.reduce(%term : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %both = arith.addi %lhs, %rhs : i64
      scf.reduce.return %both : i64
    }
  }
  return %total : i64
}

func.func @NAME(%n: index) -> i64 attributes {llvm.emit_c_interface} {
  %total = func.call @sum(%n) : (index) -> i64
  return %total : i64
}
