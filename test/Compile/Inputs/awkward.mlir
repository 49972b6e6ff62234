// What is hard to copy as assembly text. Its assertions check its results.

func.func @"a name: with spaces"(%x: i64) -> i64 attributes {no_inline} {
  %y = llvm.inline_asm has_side_effects
      "jmp 1f; ud2; 1: leaq 1($1), $0", "=r,r" %x : (i64) -> i64
  return %y : i64
}

func.func @tail(%x: i64) -> i64 attributes {no_inline} {
  %y = func.call @"a name: with spaces"(%x) : (i64) -> i64
  return %y : i64
}

func.func private @choose(%i: index, %x: i64) -> i64 {
  %y = scf.index_switch %i -> i64
  case 0 {
    %z = llvm.inline_asm has_side_effects "leaq 2($1), $0", "=r,r" %x : (i64) -> i64
    scf.yield %z : i64
  }
  case 1 {
    %z = llvm.inline_asm has_side_effects "leaq 3($1), $0", "=r,r" %x : (i64) -> i64
    scf.yield %z : i64
  }
  case 2 {
    %z = llvm.inline_asm has_side_effects "leaq 4($1), $0", "=r,r" %x : (i64) -> i64
    scf.yield %z : i64
  }
  case 3 {
    %z = llvm.inline_asm has_side_effects "leaq 5($1), $0", "=r,r" %x : (i64) -> i64
    scf.yield %z : i64
  }
  default {
    scf.yield %x : i64
  }
  return %y : i64
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %n = arith.constant 100000 : index
  %zero = arith.constant 0 : i64
  %total = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero) -> i64 {
    %case = arith.remui %i, %c5 : index
    %term = func.call @choose(%case, %zero) : (index, i64) -> i64
    scf.reduce(%term : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %both = arith.addi %lhs, %rhs : i64
      scf.reduce.return %both : i64
    }
  }
  %result = func.call @tail(%total) : (i64) -> i64
  %expected = arith.constant 280001 : i64
  %right = arith.cmpi eq, %result, %expected : i64
  cf.assert %right, "wrong total"
  return
}
