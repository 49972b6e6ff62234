// RUN: %run_everywhere %s

// linalg ops whose work is all in reduction dimensions, with non-zero outs:
// linalg.dot, a full linalg.reduce, a sum of squares (the body is not its own
// combiner) and a two-result argmax.

#id = affine_map<(i) -> (i)>
#none = affine_map<(i) -> ()>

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
  %c1500000 = arith.constant 1500000 : index
  %km1 = arith.constant -1 : i64
  %k2 = arith.constant 2 : i64
  %k1000 = arith.constant 1000 : i64
  %a = memref.alloc(%c1500000) : memref<?xi64>
  scf.for %i = %c0 to %c1500000 step %c1 {
    %key = arith.addi %i, %c1 : index
    %h = func.call @hash(%key) : (index) -> i64
    %v = arith.shrui %h, %k2 : i64
    memref.store %v, %a[%i] : memref<?xi64>
  }
  %front = memref.subview %a[0] [1499999] [1] : memref<?xi64> to memref<1499999xi64, strided<[1]>>
  %back = memref.subview %a[1] [1499999] [1] : memref<?xi64> to memref<1499999xi64, strided<[1], offset: 1>>
  %grid = memref.reinterpret_cast %a to offset: [0], sizes: [3, 500000], strides: [500000, 1] : memref<?xi64> to memref<3x500000xi64>
  %acc = memref.alloc() : memref<i64>
  %top = memref.alloc() : memref<i64>
  %pos = memref.alloc() : memref<i64>
  memref.store %k1000, %acc[] : memref<i64>
  memref.store %km1, %top[] : memref<i64>
  memref.store %km1, %pos[] : memref<i64>
  scf.for %pass = %c0 to %c3 step %c1 {
    linalg.dot ins(%front, %back : memref<1499999xi64, strided<[1]>>, memref<1499999xi64, strided<[1], offset: 1>>) outs(%acc : memref<i64>)
    %r0 = memref.load %acc[] : memref<i64>
    vector.print %r0 : i64
    linalg.reduce { arith.addi } ins(%grid : memref<3x500000xi64>) outs(%acc : memref<i64>) dimensions = [0, 1]
    %r1 = memref.load %acc[] : memref<i64>
    vector.print %r1 : i64
    linalg.generic {indexing_maps = [#id, #none], iterator_types = ["reduction"]} ins(%a : memref<?xi64>) outs(%acc : memref<i64>) {
    ^bb0(%v: i64, %s: i64):
      %sq = arith.muli %v, %v : i64
      %u = arith.addi %s, %sq : i64
      linalg.yield %u : i64
    }
    %r2 = memref.load %acc[] : memref<i64>
    vector.print %r2 : i64
  }
  linalg.generic {indexing_maps = [#id, #none, #none], iterator_types = ["reduction"]} ins(%a : memref<?xi64>) outs(%top, %pos : memref<i64>, memref<i64>) {
  ^bb0(%v: i64, %best: i64, %where: i64):
    %i = linalg.index 0 : index
    %x = arith.index_cast %i : index to i64
    %more = arith.cmpi sgt, %v, %best : i64
    %same = arith.cmpi eq, %v, %best : i64
    %first = arith.cmpi slt, %x, %where : i64
    %take = arith.select %same, %first, %more : i1
    %nb = arith.select %take, %v, %best : i64
    %nw = arith.select %take, %x, %where : i64
    linalg.yield %nb, %nw : i64, i64
  }
  %r3 = memref.load %top[] : memref<i64>
  %r4 = memref.load %pos[] : memref<i64>
  vector.print %r3 : i64
  vector.print %r4 : i64
  return
}

// CHECK:      23453407421058020
// CHECK-NEXT: 23453594951395676
// CHECK-NEXT: 54714598008800614
// CHECK-NEXT: 78168005429857634
// CHECK-NEXT: 78168192960195290
// CHECK-NEXT: 109429196017600228
// CHECK-NEXT: 132882603438657248
// CHECK-NEXT: 132882790968994904
// CHECK-NEXT: 164143794026399842
// CHECK-NEXT: 250000
// CHECK-NEXT: 201666
