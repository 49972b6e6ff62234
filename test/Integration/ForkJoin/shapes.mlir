// RUN: %run_everywhere %s

// tpal.par with five branches of unlike results, nested in itself and in loops,
// around loops, through mutual recursion, and with allocas and memref results.

// Sums [lo, hi) through a mutually recursive pair, which split in two and three.
func.func private @halves(%lo: index, %hi: index) -> index {
  %c1 = arith.constant 1 : index
  %n = arith.subi %hi, %lo : index
  %is_leaf = arith.cmpi eq, %n, %c1 : index
  cf.cond_br %is_leaf, ^leaf, ^split
^leaf:
  return %lo : index
^split:
  %half = arith.shrui %n, %c1 : index
  %mid = arith.addi %lo, %half : index
  %a, %b = tpal.par -> (index, index) {
    %x = func.call @thirds(%lo, %mid) : (index, index) -> index
    tpal.yield %x : index
  }, {
    %y = func.call @thirds(%mid, %hi) : (index, index) -> index
    tpal.yield %y : index
  }
  %sum = arith.addi %a, %b : index
  return %sum : index
}

func.func private @thirds(%lo: index, %hi: index) -> index {
  %c3 = arith.constant 3 : index
  %n = arith.subi %hi, %lo : index
  %is_small = arith.cmpi ult, %n, %c3 : index
  %r = scf.if %is_small -> index {
    %x = func.call @halves(%lo, %hi) : (index, index) -> index
    scf.yield %x : index
  } else {
    %third = arith.divui %n, %c3 : index
    %p = arith.addi %lo, %third : index
    %q = arith.addi %p, %third : index
    %a, %b, %c = tpal.par -> (index, index, index) {
      %x = func.call @halves(%lo, %p) : (index, index) -> index
      tpal.yield %x : index
    }, {
      %y = func.call @halves(%p, %q) : (index, index) -> index
      tpal.yield %y : index
    }, {
      %z = func.call @halves(%q, %hi) : (index, index) -> index
      tpal.yield %z : index
    }
    %ab = arith.addi %a, %b : index
    %abc = arith.addi %ab, %c : index
    scf.yield %abc : index
  }
  return %r : index
}

func.func private @iota(%n: index) -> memref<?xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloc(%n) : memref<?xindex>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    memref.store %i, %m[%i] : memref<?xindex>
  }
  return %m : memref<?xindex>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %c20000 = arith.constant 20000 : index
  %flag = memref.alloca() : memref<i8>

  %sum, %m, %v, %half, %nested = tpal.par
      -> (index, memref<?xindex>, vector<8xf64>, f16, index) {
    %x = func.call @halves(%c0, %c20000) : (index, index) -> index
    tpal.yield %x : index
  }, {
    %seven = arith.constant 7 : i8
    memref.store %seven, %flag[] : memref<i8>
  }, {
    %x = func.call @iota(%c20000) : (index) -> memref<?xindex>
    tpal.yield %x : memref<?xindex>
  }, {
    %x = arith.constant dense<2.0> : vector<8xf64>
    %y = arith.constant 0.5 : f16
    tpal.yield %x, %y : vector<8xf64>, f16
  }, {
    // Each iteration's branches share its alloca, and one has a large own one.
    %x = scf.parallel (%i) = (%c0) to (%c20000) step (%c1) init (%c0) -> index {
      %pair = memref.alloca() : memref<2xindex>
      tpal.par {
        memref.store %i, %pair[%c0] : memref<2xindex>
      }, {
        %scratch = memref.alloca() : memref<20000xindex>
        memref.store %c1, %scratch[%i] : memref<20000xindex>
        %a, %b = tpal.par -> (index, index) {
          %one = memref.load %scratch[%i] : memref<20000xindex>
          tpal.yield %one : index
        }, {
          tpal.yield %c100 : index
        }
        %both = arith.addi %a, %b : index
        memref.store %both, %pair[%c1] : memref<2xindex>
      }
      %first = memref.load %pair[%c0] : memref<2xindex>
      %second = memref.load %pair[%c1] : memref<2xindex>
      %both = arith.addi %first, %second : index
      scf.reduce(%both : index) {
      ^bb0(%lhs: index, %rhs: index):
        %s = arith.addi %lhs, %rhs : index
        scf.reduce.return %s : index
      }
    }
    tpal.yield %x : index
  }

  // CHECK: 199990000
  vector.print %sum : index
  // CHECK-NEXT: 7
  %stored = memref.load %flag[] : memref<i8>
  vector.print %stored : i8
  // CHECK-NEXT: 100
  %element = memref.load %m[%c100] : memref<?xindex>
  vector.print %element : index
  // CHECK-NEXT: ( 2, 2, 2, 2, 2, 2, 2, 2 )
  vector.print %v : vector<8xf64>
  // CHECK-NEXT: 0.5
  %wide = arith.extf %half : f16 to f32
  vector.print %wide : f32
  // CHECK-NEXT: 202010000
  vector.print %nested : index
  memref.dealloc %m : memref<?xindex>
  return
}
