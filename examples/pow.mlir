// `pow` from Section 2.3 of the TPAL paper: d to the power e, with `prod` inside
// an outer loop. Both loops are annotated by hand. A beat in either one splits
// the outer loop for as long as it has iterations to spare, and only then the
// inner one, although that is in another function.
//
//   TPAL_STATS=1 build/bin/tpal-run examples/pow.mlir

func.func private @prod(%a: index, %b: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %c = scf.parallel (%i) = (%c0) to (%a) step (%c1) init (%zero) -> i64 {
    tpal.prppt
    scf.reduce(%b : i64) {
    ^bb0(%r: i64, %r2: i64):
      %merged = tpal.jtppt assoc_comm %r, %r2 : i64 {
      ^bb0(%lhs: i64, %rhs: i64):
        %sum = arith.addi %lhs, %rhs : i64
        tpal.yield %sum : i64
      }
      scf.reduce.return %merged : i64
    }
  }
  return %c : i64
}

// Multiplication is associative, so each task raises d to its share of e.
func.func @pow(%d: i64, %e: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i64
  %f = scf.parallel (%j) = (%c0) to (%e) step (%c1) init (%one) -> i64 {
    tpal.prppt
    scf.reduce(%d : i64) {
    ^bb0(%p: i64, %p2: i64):
      %merged = tpal.jtppt assoc_comm %p, %p2 : i64 {
      ^bb0(%lhs: i64, %rhs: i64):
        %a = arith.index_cast %lhs : i64 to index
        %product = func.call @prod(%a, %rhs) : (index, i64) -> i64
        tpal.yield %product : i64
      }
      scf.reduce.return %merged : i64
    }
  }
  return %f : i64
}

func.func @main() {
  %d = arith.constant 3 : i64
  %e = arith.constant 15 : index
  %f = call @pow(%d, %e) : (i64, index) -> i64
  vector.print %f : i64
  return
}

// CHECK: 14348907
