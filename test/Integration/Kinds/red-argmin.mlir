// RUN: %run_everywhere %s

// Argmin with many ties, lowest index wins, written two ways: a (value, index)
// pair in a vector, and a bare position whose reduction region loads from a
// captured memref.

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
  %c2000000 = arith.constant 2000000 : index
  %c6000000 = arith.constant 6000000 : index
  %c7000000 = arith.constant 7000000 : index
  %k0 = arith.constant 0 : i64
  %k2 = arith.constant 2 : i64
  %none = arith.constant dense<9223372036854775807> : vector<2xi64>
  %best = scf.parallel (%i) = (%c1) to (%c6000000) step (%c1) init (%none) -> vector<2xi64> {
    %h = func.call @hash(%i) : (index) -> i64
    %v = arith.shrui %h, %k2 : i64
    %x = arith.index_cast %i : index to i64
    %e = vector.from_elements %v, %x : vector<2xi64>
    scf.reduce(%e : vector<2xi64>) {
    ^bb0(%lhs: vector<2xi64>, %rhs: vector<2xi64>):
      %l:2 = vector.to_elements %lhs : vector<2xi64>
      %r:2 = vector.to_elements %rhs : vector<2xi64>
      %less = arith.cmpi slt, %l#0, %r#0 : i64
      %same = arith.cmpi eq, %l#0, %r#0 : i64
      %first = arith.cmpi slt, %l#1, %r#1 : i64
      %keep = arith.select %same, %first, %less : i1
      %res = arith.select %keep, %lhs, %rhs : vector<2xi64>
      scf.reduce.return %res : vector<2xi64>
    }
  }
  %o:2 = vector.to_elements %best : vector<2xi64>
  vector.print %o#0 : i64
  vector.print %o#1 : i64

  %data = memref.alloc() : memref<2000000xi32>
  scf.for %i = %c0 to %c2000000 step %c1 {
    %at = arith.addi %i, %c7000000 : index
    %h = func.call @hash(%at) : (index) -> i64
    %v = arith.shrui %h, %k2 : i64
    %t = arith.trunci %v : i64 to i32
    memref.store %t, %data[%i] : memref<2000000xi32>
  }
  %where = scf.parallel (%i) = (%c1) to (%c2000000) step (%c1) init (%k0) -> i64 {
    %x = arith.index_cast %i : index to i64
    scf.reduce(%x : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %li = arith.index_cast %lhs : i64 to index
      %ri = arith.index_cast %rhs : i64 to index
      %lv = memref.load %data[%li] : memref<2000000xi32>
      %rv = memref.load %data[%ri] : memref<2000000xi32>
      %less = arith.cmpi slt, %lv, %rv : i32
      %same = arith.cmpi eq, %lv, %rv : i32
      %first = arith.cmpi slt, %lhs, %rhs : i64
      %keep = arith.select %same, %first, %less : i1
      %res = arith.select %keep, %lhs, %rhs : i64
      scf.reduce.return %res : i64
    }
  }
  vector.print %where : i64
  memref.dealloc %data : memref<2000000xi32>
  return
}

// CHECK:      0
// CHECK-NEXT: 339045
// CHECK-NEXT: 14383
