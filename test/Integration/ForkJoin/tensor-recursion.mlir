// RUN: %run_everywhere %s

// Divide and conquer on slices: a prefix sum, and Strassen's matrix product.

!vector = tensor<?xi64>
!matrix = tensor<?x?xi64>

// Scans both halves, then adds the total of the first to the second.
func.func private @scan(%t: !vector) -> !vector {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %t, %c0 : !vector
  %small = arith.cmpi ule, %n, %c1 : index
  cf.cond_br %small, ^base, ^divide
^base:
  return %t : !vector
^divide:
  %half = arith.shrui %n, %c1 : index
  %rest = arith.subi %n, %half : index
  %low = tensor.extract_slice %t[0] [%half] [1] : !vector to !vector
  %left, %right = tpal.par -> (!vector, !vector) {
    %scanned = func.call @scan(%low) : (!vector) -> !vector
    tpal.yield %scanned : !vector
  }, {
    %high = tensor.extract_slice %t[%half] [%rest] [1] : !vector to !vector
    %scanned = func.call @scan(%high) : (!vector) -> !vector
    tpal.yield %scanned : !vector
  }
  %last = arith.subi %half, %c1 : index
  %total = tensor.extract %left[%last] : !vector
  %offsets = tensor.splat %total[%rest] : !vector
  %shifted = arith.addi %right, %offsets : !vector
  %lower = tensor.insert_slice %left into %t[0] [%half] [1] : !vector into !vector
  %whole = tensor.insert_slice %shifted into %lower[%half] [%rest] [1] : !vector into !vector
  return %whole : !vector
}

func.func private @multiply(%a: !matrix, %b: !matrix) -> !matrix {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i64
  %n = tensor.dim %a, %c0 : !matrix
  %zeros = tensor.splat %zero[%n, %n] : !matrix
  %product = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
  return %product : !matrix
}

// @strassen and @step call each other.
func.func private @strassen(%a: !matrix, %b: !matrix) -> !matrix {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %n = tensor.dim %a, %c0 : !matrix
  %small = arith.cmpi ule, %n, %c4 : index
  %product = scf.if %small -> !matrix {
    %direct = func.call @multiply(%a, %b) : (!matrix, !matrix) -> !matrix
    scf.yield %direct : !matrix
  } else {
    %divided = func.call @step(%a, %b, %n) : (!matrix, !matrix, index) -> !matrix
    scf.yield %divided : !matrix
  }
  return %product : !matrix
}

func.func private @step(%a: !matrix, %b: !matrix, %n: index) -> !matrix {
  %c1 = arith.constant 1 : index
  %h = arith.shrui %n, %c1 : index
  %a11 = tensor.extract_slice %a[0, 0] [%h, %h] [1, 1] : !matrix to !matrix
  %a12 = tensor.extract_slice %a[0, %h] [%h, %h] [1, 1] : !matrix to !matrix
  %a21 = tensor.extract_slice %a[%h, 0] [%h, %h] [1, 1] : !matrix to !matrix
  %a22 = tensor.extract_slice %a[%h, %h] [%h, %h] [1, 1] : !matrix to !matrix
  %b11 = tensor.extract_slice %b[0, 0] [%h, %h] [1, 1] : !matrix to !matrix
  %b12 = tensor.extract_slice %b[0, %h] [%h, %h] [1, 1] : !matrix to !matrix
  %b21 = tensor.extract_slice %b[%h, 0] [%h, %h] [1, 1] : !matrix to !matrix
  %b22 = tensor.extract_slice %b[%h, %h] [%h, %h] [1, 1] : !matrix to !matrix
  // All branches name the same destination.
  %empty = tensor.empty(%h, %h) : !matrix
  %m1, %m2, %m3, %m4, %m5, %m6, %m7 = tpal.par
      -> (!matrix, !matrix, !matrix, !matrix, !matrix, !matrix, !matrix) {
    %x = linalg.add ins(%a11, %a22 : !matrix, !matrix) outs(%empty : !matrix) -> !matrix
    %y = linalg.add ins(%b11, %b22 : !matrix, !matrix) outs(%empty : !matrix) -> !matrix
    %m = func.call @strassen(%x, %y) : (!matrix, !matrix) -> !matrix
    tpal.yield %m : !matrix
  }, {
    %x = linalg.add ins(%a21, %a22 : !matrix, !matrix) outs(%empty : !matrix) -> !matrix
    %m = func.call @strassen(%x, %b11) : (!matrix, !matrix) -> !matrix
    tpal.yield %m : !matrix
  }, {
    %y = linalg.sub ins(%b12, %b22 : !matrix, !matrix) outs(%empty : !matrix) -> !matrix
    %m = func.call @strassen(%a11, %y) : (!matrix, !matrix) -> !matrix
    tpal.yield %m : !matrix
  }, {
    %y = linalg.sub ins(%b21, %b11 : !matrix, !matrix) outs(%empty : !matrix) -> !matrix
    %m = func.call @strassen(%a22, %y) : (!matrix, !matrix) -> !matrix
    tpal.yield %m : !matrix
  }, {
    %x = linalg.add ins(%a11, %a12 : !matrix, !matrix) outs(%empty : !matrix) -> !matrix
    %m = func.call @strassen(%x, %b22) : (!matrix, !matrix) -> !matrix
    tpal.yield %m : !matrix
  }, {
    %x = linalg.sub ins(%a21, %a11 : !matrix, !matrix) outs(%empty : !matrix) -> !matrix
    %y = linalg.add ins(%b11, %b12 : !matrix, !matrix) outs(%empty : !matrix) -> !matrix
    %m = func.call @strassen(%x, %y) : (!matrix, !matrix) -> !matrix
    tpal.yield %m : !matrix
  }, {
    %x = linalg.sub ins(%a12, %a22 : !matrix, !matrix) outs(%empty : !matrix) -> !matrix
    %y = linalg.add ins(%b21, %b22 : !matrix, !matrix) outs(%empty : !matrix) -> !matrix
    %m = func.call @strassen(%x, %y) : (!matrix, !matrix) -> !matrix
    tpal.yield %m : !matrix
  }
  %m14 = arith.addi %m1, %m4 : !matrix
  %m75 = arith.subi %m7, %m5 : !matrix
  %c11 = arith.addi %m14, %m75 : !matrix
  %c12 = arith.addi %m3, %m5 : !matrix
  %c21 = arith.addi %m2, %m4 : !matrix
  %m12 = arith.subi %m1, %m2 : !matrix
  %m36 = arith.addi %m3, %m6 : !matrix
  %c22 = arith.addi %m12, %m36 : !matrix
  %top = tensor.concat dim(1) %c11, %c12 : (!matrix, !matrix) -> !matrix
  %bottom = tensor.concat dim(1) %c21, %c22 : (!matrix, !matrix) -> !matrix
  %c = tensor.concat dim(0) %top, %bottom : (!matrix, !matrix) -> !matrix
  return %c : !matrix
}

func.func private @sum(%t: !vector) -> i64 {
  %zero = arith.constant dense<0> : tensor<i64>
  %sum = linalg.reduce { arith.addi } ins(%t : !vector) outs(%zero : tensor<i64>) dimensions = [0]
  %result = tensor.extract %sum[] : tensor<i64>
  return %result : i64
}

func.func @main() {
  %c32 = arith.constant 32 : index
  %c1000 = arith.constant 1000 : index
  %naturals = tensor.generate %c1000 {
  ^bb0(%i: index):
    %x = arith.index_cast %i : index to i64
    tensor.yield %x : i64
  } : !vector
  %triangular = call @scan(%naturals) : (!vector) -> !vector
  // 999 * 1000 * 1001 / 6
  // CHECK: 166666500
  %tetrahedral = call @sum(%triangular) : (!vector) -> i64
  vector.print %tetrahedral : i64
  // CHECK-NEXT: 499500
  %untouched = call @sum(%naturals) : (!vector) -> i64
  vector.print %untouched : i64

  %a = tensor.generate %c32, %c32 {
  ^bb0(%i: index, %j: index):
    %k = affine.apply affine_map<(i, j) -> ((i * 7919 + j * 104729) mod 1009)>(%i, %j)
    %x = arith.index_cast %k : index to i64
    tensor.yield %x : i64
  } : !matrix
  %fast, %plain = tpal.par -> (!matrix, !matrix) {
    %product = func.call @strassen(%a, %a) : (!matrix, !matrix) -> !matrix
    tpal.yield %product : !matrix
  }, {
    %product = func.call @multiply(%a, %a) : (!matrix, !matrix) -> !matrix
    tpal.yield %product : !matrix
  }
  %equal = arith.cmpi eq, %fast, %plain : !matrix
  %ones = arith.extui %equal : tensor<?x?xi1> to !matrix
  %flat = tensor.collapse_shape %ones [[0, 1]] : !matrix into !vector
  // CHECK-NEXT: 1024
  %matches = call @sum(%flat) : (!vector) -> i64
  vector.print %matches : i64
  return
}
