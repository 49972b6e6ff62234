// RUN: %run_everywhere %s

// Reductions three deep with a different operator and a non-identity init per
// level. One (i, j) pair holds most of the work, so only splitting the
// innermost loop helps.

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
  %c3 = arith.constant 3 : index
  %c10 = arith.constant 10 : index
  %c200 = arith.constant 200 : index
  %c217 = arith.constant 217 : index
  %c10000000 = arith.constant 10000000 : index
  %c16777216 = arith.constant 16777216 : index
  %k1 = arith.constant 1 : i64
  %k11 = arith.constant 11 : i64
  %total = scf.parallel (%i) = (%c0) to (%c3) step (%c1) init (%k11) -> i64 {
    %xi = arith.index_cast %i : index to i64
    %mid = scf.parallel (%j) = (%c0) to (%c200) step (%c1) init (%xi) -> i64 {
      %a = arith.muli %i, %c200 : index
      %pair = arith.addi %a, %j : index
      %heavy = arith.cmpi eq, %pair, %c217 : index
      %light = arith.muli %pair, %c10 : index
      %n = arith.select %heavy, %c10000000, %light : index
      %base = arith.muli %pair, %c16777216 : index
      %xj = arith.index_cast %j : index to i64
      %in = scf.parallel (%l) = (%c0) to (%n) step (%c1) init (%xj) -> i64 {
        %key = arith.addi %base, %l : index
        %h = func.call @hash(%key) : (index) -> i64
        scf.reduce(%h : i64) {
        ^bb0(%lhs: i64, %rhs: i64):
          %res = arith.addi %lhs, %rhs : i64
          scf.reduce.return %res : i64
        }
      }
      %sq = arith.muli %in, %in : i64
      scf.reduce(%sq : i64) {
      ^bb0(%lhs: i64, %rhs: i64):
        %res = arith.xori %lhs, %rhs : i64
        scf.reduce.return %res : i64
      }
    }
    %odd = arith.ori %mid, %k1 : i64
    scf.reduce(%odd : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %res = arith.muli %lhs, %rhs : i64
      scf.reduce.return %res : i64
    }
  }
  vector.print %total : i64
  return
}

// CHECK:      -8668392356103080259
