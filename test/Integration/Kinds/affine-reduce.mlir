// RUN: %run_everywhere %s

// affine.parallel with reductions: a strided 2-D loop with symbolic bounds
// reducing by addi and maximumf, then a tiled nest whose inner min-bounded loop
// feeds the outer addf.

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

func.func @kernel(%n: index, %m: index) {
  %r:2 = affine.parallel (%i, %j) = (-5, 0) to (symbol(%n), symbol(%m)) step (2, 3) reduce ("addi", "maximumf") -> (i64, f64) {
    %key = affine.apply affine_map<(a, b) -> (a * 8192 + b)>(%i, %j)
    %h = func.call @hash(%key) : (index) -> i64
    %x = arith.index_cast %key : index to i64
    %hx = arith.muli %h, %x : i64
    %f = arith.sitofp %hx : i64 to f64
    affine.yield %h, %f : i64, f64
  }
  vector.print %r#0 : i64
  %int_r_1 = arith.fptosi %r#1 : f64 to i64
  vector.print %int_r_1 : i64
  %total = affine.parallel (%t) = (0) to (symbol(%n) * 1000) step (4096) reduce ("addf") -> f64 {
    %part = affine.parallel (%i) = (%t) to (min(%t + 4096, symbol(%n) * 1000)) reduce ("addf") -> f64 {
      %h = func.call @hash(%i) : (index) -> i64
      %f = arith.sitofp %h : i64 to f64
      affine.yield %f : f64
    }
    affine.yield %part : f64
  }
  %int_total = arith.fptosi %total : f64 to i64
  vector.print %int_total : i64
  return
}

func.func @main() {
  %c6001 = arith.constant 6001 : index
  %c7001 = arith.constant 7001 : index
  func.call @kernel(%c6001, %c7001) : (index, index) -> ()
  return
}

// CHECK:      3504025727678
// CHECK-NEXT: 49114367504661
// CHECK-NEXT: 3000331629047
