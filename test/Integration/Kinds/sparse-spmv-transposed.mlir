// RUN: %run_everywhere %s

// y += transpose(A) x, five times, for a skewed CSR matrix. The outer (row)
// loop is the reduction and every non-empty row hits y[0], so only the loop
// within a row may run in parallel.

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
!sparse = tensor<300000x300000xi64, #csr>
!vec = tensor<300000xi64>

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

func.func private @kernel(%a: !sparse, %x: !vec, %y: !vec) -> !vec {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j)>],
      iterator_types = ["reduction", "parallel"]} ins(%a, %x : !sparse, !vec) outs(%y : !vec) {
  ^bb0(%av: i64, %xv: i64, %acc: i64):
    %p = arith.muli %av, %xv : i64
    %s = arith.addi %acc, %p : i64
    linalg.yield %s : i64
  } -> !vec
  return %r : !vec
}

func.func @main() {
  %cm2 = arith.constant -2 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %c300000 = arith.constant 300000 : index
  %c599998 = arith.constant 599998 : index
  %c600000 = arith.constant 600000 : index
  %c1000000 = arith.constant 1000000 : index
  %k0 = arith.constant 0 : i64
  %k1 = arith.constant 1 : i64
  // Rows 0 and 1 are full; after them, odd rows hold columns {0, i} and even rows are empty.
  %pos = tensor.generate {
  ^bb0(%i: index):
    %few = arith.muli %i, %c300000 : index
    %even = arith.andi %i, %cm2 : index
    %rest = arith.addi %even, %c599998 : index
    %head = arith.cmpi ult, %i, %c2 : index
    %p = arith.select %head, %few, %rest : index
    tensor.yield %p : index
  } : tensor<300001xindex>
  %crd = tensor.generate {
  ^bb0(%p: index):
    %wrapped = arith.remui %p, %c300000 : index
    %bit = arith.andi %p, %c1 : index
    %row = arith.subi %p, %c599998 : index
    %rest = arith.muli %bit, %row : index
    %head = arith.cmpi ult, %p, %c600000 : index
    %j = arith.select %head, %wrapped, %rest : index
    tensor.yield %j : index
  } : tensor<899998xindex>
  %val = tensor.generate {
  ^bb0(%p: index):
    %h = func.call @hash(%p) : (index) -> i64
    tensor.yield %h : i64
  } : tensor<899998xi64>
  %x = tensor.generate {
  ^bb0(%j: index):
    %key = arith.addi %j, %c1000000 : index
    %h = func.call @hash(%key) : (index) -> i64
    tensor.yield %h : i64
  } : !vec
  %a = sparse_tensor.assemble (%pos, %crd), %val : (tensor<300001xindex>, tensor<899998xindex>), tensor<899998xi64> to !sparse
  %e = tensor.empty() : !vec
  %y0 = linalg.fill ins(%k1 : i64) outs(%e : !vec) -> !vec
  %y = scf.for %pass = %c0 to %c5 step %c1 iter_args(%cur = %y0) -> !vec {
    %next = func.call @kernel(%a, %x, %cur) : (!sparse, !vec, !vec) -> !vec
    scf.yield %next : !vec
  }
  %sum = scf.for %i = %c0 to %c300000 step %c1 iter_args(%acc = %k0) -> i64 {
    %v = tensor.extract %y[%i] : !vec
    %xi = arith.index_cast %i : index to i64
    %w = arith.addi %xi, %k1 : i64
    %t = arith.muli %v, %w : i64
    %u = arith.addi %acc, %t : i64
    scf.yield %u : i64
  }
  %first = tensor.extract %y[%c0] : !vec
  vector.print %first : i64
  vector.print %sum : i64
  return
}

// CHECK:      188109803707536446
// CHECK-NEXT: 55153474002861730
