// RUN: %run_everywhere %s

// The alloca of a small function around a tpal.par ends with each call, even in
// a loop that is no allocation scope. Otherwise this needs 50 MB of stack.

func.func private @pair(%x: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = memref.alloca() : memref<32xi64>
  tpal.par {
    memref.store %x, %t[%c0] : memref<32xi64>
  }, {
    memref.store %x, %t[%c1] : memref<32xi64>
  }
  %a = memref.load %t[%c0] : memref<32xi64>
  %b = memref.load %t[%c1] : memref<32xi64>
  %s = arith.addi %a, %b : i64
  return %s : i64
}

func.func @main() {
  %z = arith.constant 0 : i64
  %o = arith.constant 1 : i64
  %n = arith.constant 200000 : i64
  %r = tpal.par -> (i64) {
    %w:2 = scf.while (%i = %z, %s = %z) : (i64, i64) -> (i64, i64) {
      %c = arith.cmpi slt, %i, %n : i64
      scf.condition(%c) %i, %s : i64, i64
    } do {
    ^bb0(%i: i64, %s: i64):
      %v = func.call @pair(%i) : (i64) -> i64
      %t = arith.addi %s, %v : i64
      %j = arith.addi %i, %o : i64
      scf.yield %j, %t : i64, i64
    }
    tpal.yield %w#1 : i64
  }, {
  }
  vector.print %r : i64
  return
}

// CHECK: 39999800000
