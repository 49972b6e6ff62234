// RUN: %run_everywhere %s

// A task's start value must not show in the result: sums keep the sign of zero,
// and `maxnumf` of nothing but NaNs is NaN. Under `nnan ninf` the start value
// must be finite, or the result is poison.

func.func private @show(%x: f64) {
  %isNaN = arith.cmpf uno, %x, %x : f64
  scf.if %isNaN {
    vector.print str "NaN\n"
  } else {
    vector.print %x : f64
  }
  return
}

func.func @fold(%x: f64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c400000 = arith.constant 400000 : index
  %r:4 = scf.parallel (%i) = (%c0) to (%c400000) step (%c1) init (%x, %x, %x, %x) -> (f64, f64, f64, f64) {
    scf.reduce(%x, %x, %x, %x : f64, f64, f64, f64) {
    ^bb0(%a: f64, %b: f64):
      %s = arith.addf %a, %b : f64
      scf.reduce.return %s : f64
    }, {
    ^bb0(%a: f64, %b: f64):
      %s = arith.subf %a, %b : f64
      scf.reduce.return %s : f64
    }, {
    ^bb0(%a: f64, %b: f64):
      %s = arith.maxnumf %a, %b : f64
      scf.reduce.return %s : f64
    }, {
    ^bb0(%a: f64, %b: f64):
      %s = arith.minimumf %a, %b : f64
      scf.reduce.return %s : f64
    }
  }
  func.call @show(%r#0) : (f64) -> ()
  func.call @show(%r#1) : (f64) -> ()
  func.call @show(%r#2) : (f64) -> ()
  func.call @show(%r#3) : (f64) -> ()
  return
}

func.func @finite(%x: f64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c400000 = arith.constant 400000 : index
  %r = scf.parallel (%i) = (%c0) to (%c400000) step (%c1) init (%x) -> f64 {
    %n = arith.index_cast %i : index to i64
    %f = arith.sitofp %n : i64 to f64
    scf.reduce(%f : f64) {
    ^bb0(%a: f64, %b: f64):
      %s = arith.maxnumf %a, %b fastmath<nnan,ninf> : f64
      scf.reduce.return %s : f64
    }
  }
  func.call @show(%r) : (f64) -> ()
  return
}

func.func @main() {
  %zero = arith.constant 0.0 : f64
  %minusZero = arith.constant -0.0 : f64
  %nan = arith.constant 0x7FF8000000000000 : f64
  func.call @fold(%zero) : (f64) -> ()
  func.call @fold(%minusZero) : (f64) -> ()
  func.call @fold(%nan) : (f64) -> ()
  func.call @finite(%zero) : (f64) -> ()
  return
}

// CHECK:      0
// CHECK-NEXT: 0
// CHECK-NEXT: 0
// CHECK-NEXT: 0
// CHECK-NEXT: -0
// CHECK-NEXT: 0
// CHECK-NEXT: -0
// CHECK-NEXT: -0
// CHECK-NEXT: NaN
// CHECK-NEXT: NaN
// CHECK-NEXT: NaN
// CHECK-NEXT: NaN
// CHECK-NEXT: 399999
