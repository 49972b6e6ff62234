// RUN: %run_everywhere %s

// Sibling loops under each kind of control flow, all within a parallel loop.

func.func private @sum(%n: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i64
  %k21 = arith.constant 21 : i64
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%k1) -> i64 {
    %x = arith.index_cast %i : index to i64
    %y = arith.xori %x, %k21 : i64
    scf.reduce(%y : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %both = arith.addi %lhs, %rhs : i64
      scf.reduce.return %both : i64
    }
  }
  return %r : i64
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c97 = arith.constant 97 : index
  %c200 = arith.constant 200 : index
  %k0 = arith.constant 0 : i64
  %k3 = arith.constant 3 : i64
  %r = scf.parallel (%i) = (%c0) to (%c200) step (%c1) init (%k0) -> i64 {
    %n = arith.muli %i, %c97 : index
    %kind = arith.remui %i, %c3 : index
    %part = scf.index_switch %kind -> i64
    case 0 {
      %w:2 = scf.while (%m = %n, %acc = %k0) : (index, i64) -> (index, i64) {
        %s = scf.parallel (%j) = (%c0) to (%m) step (%c1) init (%acc) -> i64 {
          %x = arith.index_cast %j : index to i64
          scf.reduce(%x : i64) {
          ^bb0(%lhs: i64, %rhs: i64):
            %both = arith.addi %lhs, %rhs : i64
            scf.reduce.return %both : i64
          }
        }
        %more = arith.cmpi ugt, %m, %c0 : index
        scf.condition(%more) %m, %s : index, i64
      } do {
      ^bb0(%m: index, %acc: i64):
        %half = arith.divui %m, %c2 : index
        scf.yield %half, %acc : index, i64
      }
      scf.yield %w#1 : i64
    }
    case 1 {
      %e = scf.execute_region -> i64 {
        cf.br ^head(%n, %k0 : index, i64)
      ^head(%m: index, %acc: i64):
        %s = scf.parallel (%j) = (%c0) to (%m) step (%c5) init (%acc) -> i64 {
          %x = arith.index_cast %j : index to i64
          scf.reduce(%x : i64) {
          ^bb0(%lhs: i64, %rhs: i64):
            %both = arith.addi %lhs, %rhs : i64
            scf.reduce.return %both : i64
          }
        }
        %third = arith.divui %m, %c3 : index
        %more = arith.cmpi ugt, %m, %c0 : index
        cf.cond_br %more, ^head(%third, %s : index, i64), ^exit
      ^exit:
        scf.yield %s : i64
      }
      scf.yield %e : i64
    }
    default {
      %f = scf.for %t = %c0 to %c4 step %c1 iter_args(%acc = %k0) -> i64 {
        %isOdd = arith.index_cast %t : index to i1
        %next = scf.if %isOdd -> i64 {
          %s = func.call @sum(%n) : (index) -> i64
          %t2 = arith.addi %acc, %s : i64
          scf.yield %t2 : i64
        } else {
          %tripled = arith.muli %acc, %k3 : i64
          scf.yield %tripled : i64
        }
        scf.yield %next : i64
      }
      scf.yield %f : i64
    }
    %sibling = func.call @sum(%i) : (index) -> i64
    %product = arith.muli %part, %sibling : i64
    scf.reduce(%product : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %both = arith.addi %lhs, %rhs : i64
      scf.reduce.return %both : i64
    }
  }
  vector.print %r : i64
  return
}

// CHECK:      272013921362178
