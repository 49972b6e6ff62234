// RUN: %run_everywhere %s

// Fork-join recursion in upstream dialects, with no cutoff: 11-queens as a
// recursive reduction, and a merge sort whose two halves are a two-iteration
// scf.parallel.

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

// Serial, position-weighted: sum of m[i] * (i + 1), wrapping.
func.func private @checksum(%m: memref<?xi64>) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i64
  %k1 = arith.constant 1 : i64
  %n = memref.dim %m, %c0 : memref<?xi64>
  %s = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %k0) -> i64 {
    %v = memref.load %m[%i] : memref<?xi64>
    %x = arith.index_cast %i : index to i64
    %w = arith.addi %x, %k1 : i64
    %t = arith.muli %v, %w : i64
    %u = arith.addi %acc, %t : i64
    scf.yield %u : i64
  }
  return %s : i64
}

func.func @queens(%cols: i64, %left: i64, %right: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c11 = arith.constant 11 : index
  %k0 = arith.constant 0 : i64
  %k1 = arith.constant 1 : i64
  %k2047 = arith.constant 2047 : i64
  %full = arith.cmpi eq, %cols, %k2047 : i64
  %r = scf.if %full -> i64 {
    scf.yield %k1 : i64
  } else {
    %d = arith.ori %left, %right : i64
    %taken = arith.ori %cols, %d : i64
    %s = scf.parallel (%i) = (%c0) to (%c11) step (%c1) init (%k0) -> i64 {
      %x = arith.index_cast %i : index to i64
      %bit = arith.shli %k1, %x : i64
      %clash = arith.andi %taken, %bit : i64
      %free = arith.cmpi eq, %clash, %k0 : i64
      %n = scf.if %free -> i64 {
        %nc = arith.ori %cols, %bit : i64
        %l = arith.ori %left, %bit : i64
        %nl = arith.shli %l, %k1 : i64
        %g = arith.ori %right, %bit : i64
        %nr = arith.shrui %g, %k1 : i64
        %sub = func.call @queens(%nc, %nl, %nr) : (i64, i64, i64) -> i64
        scf.yield %sub : i64
      } else {
        scf.yield %k0 : i64
      }
      scf.reduce(%n : i64) {
      ^bb0(%lhs: i64, %rhs: i64):
        %res = arith.addi %lhs, %rhs : i64
        scf.reduce.return %res : i64
      }
    }
    scf.yield %s : i64
  }
  return %r : i64
}

// Sorts dst[lo, hi); src holds the same values on entry and is scratch.
func.func @sort(%dst: memref<?xi64>, %src: memref<?xi64>, %lo: index, %hi: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k9223372036854775807 = arith.constant 9223372036854775807 : i64
  %n = arith.subi %hi, %lo : index
  %split = arith.cmpi ugt, %n, %c1 : index
  scf.if %split {
    %half = arith.shrui %n, %c1 : index
    %mid = arith.addi %lo, %half : index
    scf.parallel (%side) = (%c0) to (%c2) step (%c1) {
      %first = arith.cmpi eq, %side, %c0 : index
      %from = arith.select %first, %lo, %mid : index
      %to = arith.select %first, %mid, %hi : index
      func.call @sort(%src, %dst, %from, %to) : (memref<?xi64>, memref<?xi64>, index, index) -> ()
    }
    %ends:2 = scf.for %o = %lo to %hi step %c1 iter_args(%p = %lo, %q = %mid) -> (index, index) {
      %pin = arith.cmpi ult, %p, %mid : index
      %qin = arith.cmpi ult, %q, %hi : index
      %ps = arith.select %pin, %p, %lo : index
      %qs = arith.select %qin, %q, %lo : index
      %pl = memref.load %src[%ps] : memref<?xi64>
      %ql = memref.load %src[%qs] : memref<?xi64>
      %pv = arith.select %pin, %pl, %k9223372036854775807 : i64
      %qv = arith.select %qin, %ql, %k9223372036854775807 : i64
      %takep = arith.cmpi sle, %pv, %qv : i64
      %v = arith.select %takep, %pv, %qv : i64
      memref.store %v, %dst[%o] : memref<?xi64>
      %p1 = arith.addi %p, %c1 : index
      %q1 = arith.addi %q, %c1 : index
      %np = arith.select %takep, %p1, %p : index
      %nq = arith.select %takep, %q, %q1 : index
      scf.yield %np, %nq : index, index
    }
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c200003 = arith.constant 200003 : index
  %k0 = arith.constant 0 : i64
  %solutions = func.call @queens(%k0, %k0, %k0) : (i64, i64, i64) -> i64
  vector.print %solutions : i64
  %a = memref.alloc(%c200003) : memref<?xi64>
  %b = memref.alloc(%c200003) : memref<?xi64>
  scf.for %i = %c0 to %c200003 step %c1 {
    %h = func.call @hash(%i) : (index) -> i64
    memref.store %h, %a[%i] : memref<?xi64>
    memref.store %h, %b[%i] : memref<?xi64>
  }
  func.call @sort(%a, %b, %c0, %c200003) : (memref<?xi64>, memref<?xi64>, index, index) -> ()
  %sum_a = func.call @checksum(%a) : (memref<?xi64>) -> i64
  vector.print %sum_a : i64
  memref.dealloc %a : memref<?xi64>
  memref.dealloc %b : memref<?xi64>
  return
}

// CHECK:      2680
// CHECK-NEXT: 13323616123022797
