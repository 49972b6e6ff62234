// RUN: %run_everywhere %s

// relu(A x B + bias) on dynamically shaped f32 tensors of small integers,
// called for a 301x257x283 problem and for a batch-of-one 1x1200x900 problem.

#id = affine_map<(i, j) -> (i, j)>
#col = affine_map<(i, j) -> (j)>
!mat = tensor<?x?xf32>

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

func.func private @small(%key: index) -> f32 {
  %k3 = arith.constant 3 : i64
  %k7 = arith.constant 7 : i64
  %h = func.call @hash(%key) : (index) -> i64
  %m = arith.andi %h, %k7 : i64
  %v = arith.subi %m, %k3 : i64
  %f = arith.sitofp %v : i64 to f32
  return %f : f32
}

func.func private @make(%rows: index, %cols: index, %salt: index) -> !mat {
  %e = tensor.empty(%rows, %cols) : !mat
  %r = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel", "parallel"]} outs(%e : !mat) {
  ^bb0(%o: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %a = arith.muli %i, %cols : index
    %b = arith.addi %a, %j : index
    %key = arith.addi %b, %salt : index
    %f = func.call @small(%key) : (index) -> f32
    linalg.yield %f : f32
  } -> !mat
  return %r : !mat
}

func.func @layer(%m: index, %inner: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5000000 = arith.constant 5000000 : index
  %k0 = arith.constant 0 : i64
  %k1 = arith.constant 1 : i64
  %zero = arith.constant 0.0 : f32
  %a = func.call @make(%m, %inner, %c0) : (index, index, index) -> !mat
  %b = func.call @make(%inner, %n, %c5000000) : (index, index, index) -> !mat
  %bias = tensor.generate %n {
  ^bb0(%j: index):
    %f = func.call @small(%j) : (index) -> f32
    tensor.yield %f : f32
  } : tensor<?xf32>
  %e = tensor.empty(%m, %n) : !mat
  %z = linalg.fill ins(%zero : f32) outs(%e : !mat) -> !mat
  %p = linalg.matmul ins(%a, %b : !mat, !mat) outs(%z : !mat) -> !mat
  %y = linalg.generic {indexing_maps = [#col, #id], iterator_types = ["parallel", "parallel"]} ins(%bias : tensor<?xf32>) outs(%p : !mat) {
  ^bb0(%v: f32, %o: f32):
    %s = arith.addf %o, %v : f32
    %r = arith.maximumf %s, %zero : f32
    linalg.yield %r : f32
  } -> !mat
  %count = arith.muli %m, %n : index
  %sum = scf.for %at = %c0 to %count step %c1 iter_args(%acc = %k0) -> i64 {
    %i = arith.divui %at, %n : index
    %j = arith.remui %at, %n : index
    %f = tensor.extract %y[%i, %j] : !mat
    %v = arith.fptosi %f : f32 to i64
    %x = arith.index_cast %at : index to i64
    %w = arith.addi %x, %k1 : i64
    %t = arith.muli %v, %w : i64
    %u = arith.addi %acc, %t : i64
    scf.yield %u : i64
  }
  vector.print %sum : i64
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c257 = arith.constant 257 : index
  %c283 = arith.constant 283 : index
  %c301 = arith.constant 301 : index
  %c900 = arith.constant 900 : index
  %c1200 = arith.constant 1200 : index
  func.call @layer(%c301, %c257, %c283) : (index, index, index) -> ()
  func.call @layer(%c1, %c1200, %c900) : (index, index, index) -> ()
  return
}

// CHECK:      281054679575
// CHECK-NEXT: 125503228
