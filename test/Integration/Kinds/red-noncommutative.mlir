// RUN: %run_everywhere %s

// Associative but not commutative: 2x2 matrix product mod p, and affine-map
// composition over a 2-D space. scf.reduce leaves the order open, so the
// expected output holds only for a scheduler that combines in (row-major)
// iteration order with init leftmost.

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

func.func private @dot2(%a: i64, %b: i64, %c: i64, %d: i64) -> i64 {
  %k1000003 = arith.constant 1000003 : i64
  %ab = arith.muli %a, %b : i64
  %cd = arith.muli %c, %d : i64
  %s = arith.addi %ab, %cd : i64
  %r = arith.remui %s, %k1000003 : i64
  return %r : i64
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c1000001 = arith.constant 1000001 : index
  %c2000003 = arith.constant 2000003 : index
  %k0 = arith.constant 0 : i64
  %k1 = arith.constant 1 : i64
  %k32 = arith.constant 32 : i64
  %k4294967295 = arith.constant 4294967295 : i64
  %k12884901893 = arith.constant 12884901893 : i64
  %start = arith.constant dense<[2, 3, 5, 7]> : vector<4xi64>
  %m = scf.parallel (%i) = (%c0) to (%c2000003) step (%c1) init (%start) -> vector<4xi64> {
    %h = func.call @hash(%i) : (index) -> i64
    %e = vector.from_elements %h, %k1, %k1, %k0 : vector<4xi64>
    scf.reduce(%e : vector<4xi64>) {
    ^bb0(%lhs: vector<4xi64>, %rhs: vector<4xi64>):
      %l:4 = vector.to_elements %lhs : vector<4xi64>
      %r:4 = vector.to_elements %rhs : vector<4xi64>
      %p0 = func.call @dot2(%l#0, %r#0, %l#1, %r#2) : (i64, i64, i64, i64) -> i64
      %p1 = func.call @dot2(%l#0, %r#1, %l#1, %r#3) : (i64, i64, i64, i64) -> i64
      %p2 = func.call @dot2(%l#2, %r#0, %l#3, %r#2) : (i64, i64, i64, i64) -> i64
      %p3 = func.call @dot2(%l#2, %r#1, %l#3, %r#3) : (i64, i64, i64, i64) -> i64
      %res = vector.from_elements %p0, %p1, %p2, %p3 : vector<4xi64>
      scf.reduce.return %res : vector<4xi64>
    }
  }
  %o:4 = vector.to_elements %m : vector<4xi64>
  vector.print %o#0 : i64
  vector.print %o#1 : i64
  vector.print %o#2 : i64
  vector.print %o#3 : i64

  // x -> a*x + b (mod 2^32), packed as a << 32 | b; lhs is applied first. Starts from 3x + 5.
  %f = scf.parallel (%i, %j) = (%c0, %c0) to (%c3, %c1000001) step (%c1, %c1) init (%k12884901893) -> i64 {
    %row = arith.muli %i, %c1000001 : index
    %at = arith.addi %row, %j : index
    %h = func.call @hash(%at) : (index) -> i64
    %a = arith.ori %h, %k1 : i64
    %b = arith.index_cast %at : index to i64
    %top = arith.shli %a, %k32 : i64
    %e = arith.ori %top, %b : i64
    scf.reduce(%e : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %la = arith.shrui %lhs, %k32 : i64
      %ra = arith.shrui %rhs, %k32 : i64
      %na = arith.muli %la, %ra : i64
      %t = arith.muli %ra, %lhs : i64
      %u = arith.addi %t, %rhs : i64
      %nb = arith.andi %u, %k4294967295 : i64
      %ntop = arith.shli %na, %k32 : i64
      %res = arith.ori %ntop, %nb : i64
      scf.reduce.return %res : i64
    }
  }
  vector.print %f : i64
  return
}

// CHECK:      424354
// CHECK-NEXT: 729626
// CHECK-NEXT: 635402
// CHECK-NEXT: 286581
// CHECK-NEXT: 7112769966163448186
