// RUN: %run_everywhere %s

// One loop whose partial results are of many sizes and alignments.

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c300007 = arith.constant 300007 : index
  %false = arith.constant false
  %byte = arith.constant 7 : i8
  %wide = arith.constant 1 : i128
  %zero = complex.constant [0.0, 0.0] : complex<f64>
  %tile = arith.constant dense<1> : vector<2x8xi64>
  %r:5 = scf.parallel (%i) = (%c0) to (%c300007) step (%c1) init (%false, %byte, %wide, %zero, %tile) -> (i1, i8, i128, complex<f64>, vector<2x8xi64>) {
    %x = arith.index_cast %i : index to i64
    %bit = arith.trunci %x : i64 to i1
    %low = arith.trunci %x : i64 to i8
    %extended = arith.extui %x : i64 to i128
    %odd = arith.ori %extended, %wide : i128
    %f = arith.sitofp %x : i64 to f64
    %g = arith.sitofp %low : i8 to f64
    %z = complex.create %f, %g : complex<f64>
    %v = vector.broadcast %x : i64 to vector<2x8xi64>
    scf.reduce(%bit, %low, %odd, %z, %v : i1, i8, i128, complex<f64>, vector<2x8xi64>) {
    ^bb0(%a: i1, %b: i1):
      %s = arith.xori %a, %b : i1
      scf.reduce.return %s : i1
    }, {
    ^bb0(%a: i8, %b: i8):
      %s = arith.addi %a, %b : i8
      scf.reduce.return %s : i8
    }, {
    ^bb0(%a: i128, %b: i128):
      %s = arith.muli %a, %b : i128
      scf.reduce.return %s : i128
    }, {
    ^bb0(%a: complex<f64>, %b: complex<f64>):
      %s = complex.add %a, %b : complex<f64>
      scf.reduce.return %s : complex<f64>
    }, {
    ^bb0(%a: vector<2x8xi64>, %b: vector<2x8xi64>):
      %s = arith.addi %a, %b : vector<2x8xi64>
      scf.reduce.return %s : vector<2x8xi64>
    }
  }
  vector.print %r#0 : i1
  vector.print %r#1 : i8
  %shift = arith.constant 64 : i128
  %shifted = arith.shrui %r#2, %shift : i128
  %high = arith.trunci %shifted : i128 to i64
  vector.print %high : i64
  %re = complex.re %r#3 : complex<f64>
  %exact = arith.fptosi %re : f64 to i64
  vector.print %exact : i64
  %im = complex.im %r#3 : complex<f64>
  vector.print %im : f64
  vector.print %r#4 : vector<2x8xi64>
  return
}

// CHECK:      1
// CHECK-NEXT: 76
// CHECK-NEXT: -7206600255558151497
// CHECK-NEXT: 45001950021
// CHECK-NEXT: -149691
// CHECK-NEXT: ( ( 45001950022, 45001950022, 45001950022, 45001950022, 45001950022, 45001950022, 45001950022, 45001950022 ), ( 45001950022, 45001950022, 45001950022, 45001950022, 45001950022, 45001950022, 45001950022, 45001950022 ) )
