// RUN: %run_everywhere %s

// Mutual recursion through parallel loops. One direction is an indirect call,
// which starts a new chain of marks; the leaves call into libc.

func.func private @labs(i64) -> i64

func.func private @even(%depth: index, %seed: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %odd = func.constant @odd : (index, i64) -> i64
  %below = arith.subi %depth, %c1 : index
  %r = scf.parallel (%i) = (%c0) to (%depth) step (%c1) init (%seed) -> i64 {
    %x = arith.index_cast %i : index to i64
    %next = arith.subi %x, %seed : i64
    %child = func.call_indirect %odd(%below, %next) : (index, i64) -> i64
    scf.reduce(%child : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %both = arith.addi %lhs, %rhs : i64
      scf.reduce.return %both : i64
    }
  }
  return %r : i64
}

func.func private @odd(%depth: index, %seed: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %below = arith.subi %depth, %c1 : index
  %size = func.call @labs(%seed) : (i64) -> i64
  %r = scf.parallel (%i) = (%c0) to (%depth) step (%c1) init (%size) -> i64 {
    %x = arith.index_cast %i : index to i64
    %next = arith.muli %x, %seed : i64
    %child = func.call @even(%below, %next) : (index, i64) -> i64
    scf.reduce(%child : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %both = arith.addi %lhs, %rhs : i64
      scf.reduce.return %both : i64
    }
  }
  return %r : i64
}

func.func @main() {
  %c8 = arith.constant 8 : index
  %k3 = arith.constant 3 : i64
  %r = func.call @even(%c8, %k3) : (index, i64) -> i64
  vector.print %r : i64
  return
}

// CHECK:      624765
