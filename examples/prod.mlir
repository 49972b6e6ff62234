// `prod` from Figure 2 of the TPAL paper: a * b, by repeated addition. It is
// written out with the task ops, as --tpal-outline would; the comments name the
// paper's blocks.
//
//   TPAL_STATS=1 build/bin/tpal-run examples/prod.mlir

// loop, loop-par and exit-par: the sum of b over the iterations [begin, end).
func.func private @loop(%begin: index, %end: index, %b: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %jr = tpal.jralloc combiner @comb() : !tpal.join_record<i64>
  %own = tpal.loop (%i) = %begin to %end
      handler @try_promote(%jr, %b : !tpal.join_record<i64>, i64)
      iter_args(%r = %zero) -> i64 {
    tpal.prppt
    %sum = arith.addi %r, %b : i64
    tpal.yield %sum : i64
  }
  %c = tpal.join %jr(%own) : !tpal.join_record<i64>
  return %c : i64
}

// loop-try-promote and loop-promote: unless fewer than two iterations are left,
// give half of them to a child.
func.func private @try_promote(%next: index, %end: index,
                               %jr: !tpal.join_record<i64>, %b: i64) -> index {
  %two = arith.constant 2 : index
  %a = arith.subi %end, %next : index
  %too_few = arith.cmpi ult, %a, %two : index
  %new_end = scf.if %too_few -> index {
    scf.yield %end : index
  } else {
    %m = arith.divui %a, %two : index
    %middle = arith.subi %end, %m : index
    tpal.fork %jr, @loop(%middle, %end, %b : index, index, i64)
        : !tpal.join_record<i64>
    scf.yield %middle : index
  }
  return %new_end : index
}

// exit and comb: the join target, where a child's r arrives as r2.
func.func private @comb(%r: i64, %r2: i64) -> i64 {
  %merged = tpal.jtppt assoc_comm %r, %r2 : i64 {
  ^bb0(%lhs: i64, %rhs: i64):
    %sum = arith.addi %lhs, %rhs : i64
    tpal.yield %sum : i64
  }
  return %merged : i64
}

func.func @prod(%a: index, %b: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c = call @loop(%c0, %a, %b) : (index, index, i64) -> i64
  return %c : i64
}

func.func @main() {
  %a = arith.constant 1000003 : index
  %b = arith.constant 7 : i64
  %c = call @prod(%a, %b) : (index, i64) -> i64
  vector.print %c : i64
  return
}

// CHECK: 7000021
