// RUN: %run_everywhere %s

// A count accumulated in type index, the way a non-zero count is computed
// before allocating a sparse result.

// Pseudo-random value in [0, 1000003).
func.func private @hash(%i: index) -> i64 {
  %k29 = arith.constant 29 : i64
  %k32 = arith.constant 32 : i64
  %k1000003 = arith.constant 1000003 : i64
  %m1 = arith.constant 0x9E3779B97F4A7C15 : i64
  %m2 = arith.constant 0xBF58476D1CE4E5B9 : i64
  %x = arith.index_cast %i : index to i64
  %a = arith.muli %x, %m1 : i64
  %as = arith.shrui %a, %k29 : i64
  %b = arith.xori %a, %as : i64
  %c = arith.muli %b, %m2 : i64
  %cs = arith.shrui %c, %k32 : i64
  %d = arith.xori %c, %cs : i64
  %r = arith.remui %d, %k1000003 : i64
  return %r : i64
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c15000000 = arith.constant 15000000 : index
  %k12345 = arith.constant 12345 : i64
  %n = scf.parallel (%i) = (%c0) to (%c15000000) step (%c1) init (%c0) -> index {
    %h = func.call @hash(%i) : (index) -> i64
    %hit = arith.cmpi ult, %h, %k12345 : i64
    %one = arith.select %hit, %c1, %c0 : index
    scf.reduce(%one : index) {
    ^bb0(%lhs: index, %rhs: index):
      %res = arith.addi %lhs, %rhs : index
      scf.reduce.return %res : index
    }
  }
  vector.print %n : index
  return
}

// CHECK:      184976
