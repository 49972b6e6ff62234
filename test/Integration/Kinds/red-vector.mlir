// RUN: %run_everywhere %s

// Vector-typed accumulators, as left by vectorizing a reduction: vector<8xi32>
// and vector<4xf64> sums. They need 32-byte alignment wherever a partial result
// is kept.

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
  %c10000000 = arith.constant 10000000 : index
  %zi = arith.constant dense<0> : vector<8xi32>
  %zf = arith.constant dense<0.0> : vector<4xf64>
  %shifts = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7]> : vector<8xi32>
  %scale = arith.constant dense<[1.0, -2.0, 3.0, 5.0]> : vector<4xf64>
  %r:2 = scf.parallel (%i) = (%c0) to (%c10000000) step (%c1) init (%zi, %zf) -> (vector<8xi32>, vector<4xf64>) {
    %h = func.call @hash(%i) : (index) -> i64
    %t = arith.trunci %h : i64 to i32
    %tv = vector.broadcast %t : i32 to vector<8xi32>
    %iv = arith.shrui %tv, %shifts : vector<8xi32>
    %f = arith.sitofp %h : i64 to f64
    %fb = vector.broadcast %f : f64 to vector<4xf64>
    %fv = arith.mulf %fb, %scale : vector<4xf64>
    scf.reduce(%iv, %fv : vector<8xi32>, vector<4xf64>) {
    ^bb0(%lhs: vector<8xi32>, %rhs: vector<8xi32>):
      %res = arith.addi %lhs, %rhs : vector<8xi32>
      scf.reduce.return %res : vector<8xi32>
    }, {
    ^bb0(%lhs: vector<4xf64>, %rhs: vector<4xf64>):
      %res = arith.addf %lhs, %rhs : vector<4xf64>
      scf.reduce.return %res : vector<4xf64>
    }
  }
  %a:8 = vector.to_elements %r#0 : vector<8xi32>
  vector.print %a#0 : i32
  vector.print %a#3 : i32
  vector.print %a#7 : i32
  %b:4 = vector.to_elements %r#1 : vector<4xf64>
  %int_b_1 = arith.fptosi %b#1 : f64 to i64
  vector.print %int_b_1 : i64
  %int_b_3 = arith.fptosi %b#3 : f64 to i64
  vector.print %int_b_3 : i64
  return
}

// CHECK:      -97894846
// CHECK-NEXT: 2130870557
// CHECK-NEXT: 396929290
// CHECK-NEXT: -9998488075396
// CHECK-NEXT: 24996220188490
