// RUN: %run_everywhere %s

// An ordered reduction over a 4-D space with odd steps and negative bounds.
// Composing affine maps does not commute, so any iteration that is lost,
// repeated or out of row-major order changes the result.

func.func @compose(%n: index, %m: index) {
  %cm40 = arith.constant -40 : index
  %cm7 = arith.constant -7 : index
  %cm3 = arith.constant -3 : index
  %cm1 = arith.constant -1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  %c19 = arith.constant 19 : index
  %k0 = arith.constant 0 : i64
  %k1 = arith.constant 1 : i64
  %init = arith.constant dense<[3, 5]> : vector<2xi64>
  %r = scf.parallel (%a, %b, %c, %d) = (%cm7, %c2, %cm40, %cm3) to (%n, %c19, %cm1, %m) step (%c3, %c5, %c7, %c2) init (%init) -> vector<2xi64> {
    %key = affine.apply affine_map<(a, b, c, d) -> (a * 1000003 + b * 10007 + c * 101 + d)>(%a, %b, %c, %d)
    %offset = arith.index_cast %key : index to i64
    %scale = arith.ori %offset, %k1 : i64
    %map = vector.from_elements %scale, %offset : vector<2xi64>
    scf.reduce(%map : vector<2xi64>) {
    ^bb0(%f: vector<2xi64>, %g: vector<2xi64>):
      %g0 = vector.extract %g[0] : i64 from vector<2xi64>
      %factor = vector.broadcast %g0 : i64 to vector<2xi64>
      %shift = vector.insert %k0, %g[0] : i64 into vector<2xi64>
      %scaled = arith.muli %f, %factor : vector<2xi64>
      %fg = arith.addi %scaled, %shift : vector<2xi64>
      scf.reduce.return %fg : vector<2xi64>
    }
  }
  vector.print %r : vector<2xi64>
  return
}

func.func @main() {
  %cm9 = arith.constant -9 : index
  %cm8 = arith.constant -8 : index
  %cm3 = arith.constant -3 : index
  %cm2 = arith.constant -2 : index
  %c0 = arith.constant 0 : index
  %c20 = arith.constant 20 : index
  %c9000 = arith.constant 9000 : index
  %c30001 = arith.constant 30001 : index
  // Rows shorter than a strip, longer than one, of one point, and empty.
  func.call @compose(%c9000, %c20) : (index, index) -> ()
  func.call @compose(%c0, %c30001) : (index, index) -> ()
  func.call @compose(%c9000, %cm2) : (index, index) -> ()
  func.call @compose(%c9000, %cm3) : (index, index) -> ()
  func.call @compose(%cm8, %cm9) : (index, index) -> ()
  return
}

// CHECK:      ( -4769835130549929181, -1097183466756779771 )
// CHECK-NEXT: ( 7163392837925814499, -9073075479304280655 )
// CHECK-NEXT: ( 5330540054408952927, 326726426162900487 )
// CHECK-NEXT: ( 3, 5 )
// CHECK-NEXT: ( 3, 5 )
