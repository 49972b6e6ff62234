// RUN: %run_everywhere %s

// Tensors that several branches use, or that leave a branch in some way.

!vector = tensor<?xi64>
!sparse = tensor<?xi64, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>

func.func private @sum(%t: !vector) -> i64 {
  %zero = arith.constant dense<0> : tensor<i64>
  %sum = linalg.reduce { arith.addi } ins(%t : !vector) outs(%zero : tensor<i64>) dimensions = [0]
  %result = tensor.extract %sum[] : tensor<i64>
  return %result : i64
}

func.func private @show(%t: !vector) {
  %sum = call @sum(%t) : (!vector) -> i64
  vector.print %sum : i64
  return
}

func.func private @double(%t: !vector) -> !vector {
  %sum = linalg.add ins(%t, %t : !vector, !vector) outs(%t : !vector) -> !vector
  return %sum : !vector
}

func.func private @fill_and_sum(%scratch: !vector, %x: i64) -> i64 {
  %filled = linalg.fill ins(%x : i64) outs(%scratch : !vector) -> !vector
  %sum = call @sum(%filled) : (!vector) -> i64
  return %sum : i64
}

// (a, b) becomes (b, a + b), but b is doubled instead in round 2.
func.func private @rounds(%ones: !vector, %count: index) -> !vector {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %last:2 = scf.for %i = %c0 to %count step %c1 iter_args(%a = %ones, %b = %ones) -> (!vector, !vector) {
    %next:2 = tpal.par -> (!vector, !vector) {
      tpal.yield %b : !vector
    }, {
      %special = arith.cmpi eq, %i, %c2 : index
      %new = scf.if %special -> !vector {
        %doubled = func.call @double(%b) : (!vector) -> !vector
        scf.yield %doubled : !vector
      } else {
        %sum = arith.addi %a, %b : !vector
        scf.yield %sum : !vector
      }
      tpal.yield %new : !vector
    }
    scf.yield %next#0, %next#1 : !vector, !vector
  }
  return %last#1 : !vector
}

// Yields a new tensor or the argument, a view, and a memref of the program's.
func.func private @maybe_new(%t: !vector, %new: i1) {
  %either, %view, %own = tpal.par -> (!vector, !vector, memref<i64>) {
    %chosen = scf.if %new -> !vector {
      %sum = arith.addi %t, %t : !vector
      scf.yield %sum : !vector
    } else {
      scf.yield %t : !vector
    }
    %size = arith.constant 10 : index
    %slice = tensor.extract_slice %chosen[5] [%size] [2] : !vector to !vector
    tpal.yield %chosen, %slice : !vector, !vector
  }, {
    %inner = tpal.par -> memref<i64> {
      tpal.yield
    }, {
      %cell = memref.alloc() : memref<i64>
      %sum = func.call @sum(%t) : (!vector) -> i64
      memref.store %sum, %cell[] : memref<i64>
      tpal.yield %cell : memref<i64>
    }
    tpal.yield %inner : memref<i64>
  }
  call @show(%either) : (!vector) -> ()
  call @show(%view) : (!vector) -> ()
  %stored = memref.load %own[] : memref<i64>
  vector.print %stored : i64
  memref.dealloc %own : memref<i64>
  return
}

func.func private @add_in_parallel(%x: i64, %y: i64) -> i64 {
  %c3 = arith.constant 3 : index
  %scratch = tensor.empty(%c3) : !vector
  %a, %b = tpal.par -> (i64, i64) {
    %sum = func.call @fill_and_sum(%scratch, %x) : (!vector, i64) -> i64
    tpal.yield %sum : i64
  }, {
    %sum = func.call @fill_and_sum(%scratch, %y) : (!vector, i64) -> i64
    tpal.yield %sum : i64
  }
  %three = arith.constant 3 : i64
  %thrice = arith.addi %a, %b : i64
  %result = arith.divsi %thrice, %three : i64
  return %result : i64
}

func.func @main() {
  %n = arith.constant 5000 : index
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  %ones = tensor.splat %one[%n] : !vector

  // The last branch would be free to overwrite %twos in serial code.
  // CHECK:      10000
  // CHECK-NEXT: 20000
  // CHECK-NEXT: 20000
  %twos = tensor.splat %two[%n] : !vector
  %before, %first, %second = tpal.par -> (i64, !vector, !vector) {
    %sum = func.call @sum(%twos) : (!vector) -> i64
    tpal.yield %sum : i64
  }, {
    %doubled = func.call @double(%twos) : (!vector) -> !vector
    tpal.yield %doubled : !vector
  }, {
    %doubled = func.call @double(%twos) : (!vector) -> !vector
    tpal.yield %doubled : !vector
  }
  vector.print %before : i64
  call @show(%first) : (!vector) -> ()
  call @show(%second) : (!vector) -> ()

  // 1, 2, 3, 6, 9, 15
  // CHECK-NEXT: 75000
  %c5 = arith.constant 5 : index
  %last = call @rounds(%ones, %c5) : (!vector, index) -> !vector
  call @show(%last) : (!vector) -> ()

  // CHECK-NEXT: 10000
  // CHECK-NEXT: 20
  // CHECK-NEXT: 5000
  %true = arith.constant true
  call @maybe_new(%ones, %true) : (!vector, i1) -> ()
  // CHECK-NEXT: 5000
  // CHECK-NEXT: 10
  // CHECK-NEXT: 5000
  %false = arith.constant false
  call @maybe_new(%ones, %false) : (!vector, i1) -> ()

  // A fork in the body of a linalg op, and one in a function that it calls.
  // CHECK-NEXT: 15000
  %zero = arith.constant dense<0> : tensor<i64>
  %total = linalg.reduce ins(%ones : !vector) outs(%zero : tensor<i64>) dimensions = [0]
    (%x: i64, %acc: i64) {
      %term, %partial = tpal.par -> (i64, i64) {
        %sum = func.call @add_in_parallel(%x, %x) : (i64, i64) -> i64
        tpal.yield %sum : i64
      }, {
        %sum = arith.addi %acc, %x : i64
        tpal.yield %sum : i64
      }
      %next = arith.addi %partial, %term : i64
      linalg.yield %next : i64
    }
  %reduced = tensor.extract %total[] : tensor<i64>
  vector.print %reduced : i64

  // A fork in a combiner.
  // CHECK-NEXT: 5002
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %combined = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%two) -> i64 {
    %x = tensor.extract %ones[%i] : !vector
    scf.reduce(%x : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %sum = func.call @add_in_parallel(%lhs, %rhs) : (i64, i64) -> i64
      scf.reduce.return %sum : i64
    }
  }
  vector.print %combined : i64

  // Both branches read a sparse tensor, and accumulate into the same zero.
  // CHECK-NEXT: 5000
  // CHECK-NEXT: 20000
  %sparse = sparse_tensor.convert %ones : !vector to !sparse
  %dots:2 = tpal.par -> (tensor<i64>, tensor<i64>) {
    %dot = linalg.dot ins(%sparse, %ones : !sparse, !vector) outs(%zero : tensor<i64>) -> tensor<i64>
    tpal.yield %dot : tensor<i64>
  }, {
    %dot = linalg.dot ins(%sparse, %first : !sparse, !vector) outs(%zero : tensor<i64>) -> tensor<i64>
    tpal.yield %dot : tensor<i64>
  }
  bufferization.dealloc_tensor %sparse : !sparse
  %dot0 = tensor.extract %dots#0[] : tensor<i64>
  %dot1 = tensor.extract %dots#1[] : tensor<i64>
  vector.print %dot0 : i64
  vector.print %dot1 : i64
  return
}
