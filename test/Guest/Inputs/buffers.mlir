// The kernels of buffers.c. Each fails if it is told to, after it has allocated.

#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
!vector = tensor<?xf64>

func.func private @fresh(!vector) -> !vector attributes {llvm.emit_c_interface}
func.func private @same(!vector) -> !vector attributes {llvm.emit_c_interface}
func.func private @borrow(memref<?xf64>) attributes {llvm.emit_c_interface}

func.func private @last(%x: !vector, %ok: i1) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : !vector
  %i = arith.subi %n, %c1 : index
  cf.assert %ok, "told to"
  %element = tensor.extract %x[%i] : !vector
  return %element : f64
}

func.func private @twice(%x: !vector) -> !vector {
  %y = arith.addf %x, %x : !vector
  return %y : !vector
}

func.func @add(%x: !vector, %y: !vector) -> !vector attributes {llvm.emit_c_interface} {
  %sum = linalg.add ins(%x, %y : !vector, !vector) outs(%y : !vector) -> !vector
  return %sum : !vector
}

func.func @addInPlace(%x: !vector, %y: !vector {bufferization.writable = true}) -> !vector
    attributes {llvm.emit_c_interface} {
  %sum = call @add(%x, %y) : (!vector, !vector) -> !vector
  return %sum : !vector
}

func.func @unranked(%x: memref<?xf64>, %ok: i1) -> memref<*xf64> attributes {llvm.emit_c_interface} {
  cf.assert %ok, "told to"
  %any = memref.cast %x : memref<?xf64> to memref<*xf64>
  return %any : memref<*xf64>
}

// Each of the rest returns twice the last element.

func.func @plain(%x: !vector, %ok: i1) -> f64 attributes {llvm.emit_c_interface} {
  %y = call @twice(%x) : (!vector) -> !vector
  %r = call @last(%y, %ok) : (!vector, i1) -> f64
  return %r : f64
}

// The program's own buffer, which external code sees.
func.func @own(%x: !vector, %ok: i1) -> f64 attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : !vector
  %buffer = memref.alloc(%n) : memref<?xf64>
  call @borrow(%buffer) : (memref<?xf64>) -> ()
  %r = call @plain(%x, %ok) : (!vector, i1) -> f64
  memref.dealloc %buffer : memref<?xf64>
  return %r : f64
}

// Upstream's deallocation refuses the prefetch and the atomic.
func.func @carried(%x: !vector, %ok: i1) -> f64 attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i64
  %cell = memref.alloca() : memref<i64>
  memref.store %zero, %cell[] : memref<i64>
  memref.prefetch %cell[], read, locality<3>, data : memref<i64>
  %y = scf.for %i = %c0 to %c3 step %c1 iter_args(%old = %x) -> !vector {
    memref.generic_atomic_rmw %cell[] : memref<i64> {
    ^bb0(%count: i64):
      memref.atomic_yield %count : i64
    }
    %is_second = arith.cmpi eq, %i, %c1 : index
    %left, %right = tpal.par -> (!vector, !vector) {
      %new = func.call @twice(%x) : (!vector) -> !vector
      %either = arith.select %is_second, %old, %new : !vector
      tpal.yield %either : !vector
    }, {
      %either = scf.if %is_second -> !vector {
        %new = func.call @twice(%x) : (!vector) -> !vector
        scf.yield %new : !vector
      } else {
        scf.yield %old : !vector
      }
      tpal.yield %either : !vector
    }
    %next = arith.select %is_second, %right, %left : !vector
    scf.yield %next : !vector
  }
  %r = call @last(%y, %ok) : (!vector, i1) -> f64
  return %r : f64
}

func.func @external(%x: !vector, %ok: i1) -> f64 attributes {llvm.emit_c_interface} {
  %y = call @twice(%x) : (!vector) -> !vector
  %copy = call @fresh(%y) : (!vector) -> !vector
  %alias = call @same(%copy) : (!vector) -> !vector
  %r = call @last(%alias, %ok) : (!vector, i1) -> f64
  return %r : f64
}

func.func private @diagonal(%x: !vector) -> tensor<?x?xf64, #CSR> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : !vector
  %empty = tensor.empty(%n, %n) : tensor<?x?xf64, #CSR>
  %filled = scf.for %i = %c0 to %n step %c1 iter_args(%matrix = %empty) -> tensor<?x?xf64, #CSR> {
    %element = tensor.extract %x[%i] : !vector
    %next = tensor.insert %element into %matrix[%i, %i] : tensor<?x?xf64, #CSR>
    scf.yield %next : tensor<?x?xf64, #CSR>
  }
  %matrix = sparse_tensor.load %filled hasInserts : tensor<?x?xf64, #CSR>
  return %matrix : tensor<?x?xf64, #CSR>
}

// One sparse tensor is deallocated by the program, and the others are not.
func.func @sparse(%x: !vector, %ok: i1) -> f64 attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f64
  %one = arith.constant 1.0 : f64
  %n = tensor.dim %x, %c0 : !vector
  %ones = tensor.splat %one[%n] : !vector
  %unused = call @diagonal(%ones) : (!vector) -> tensor<?x?xf64, #CSR>
  bufferization.dealloc_tensor %unused : tensor<?x?xf64, #CSR>
  %r = scf.parallel (%i) = (%c0) to (%c2) step (%c1) init (%zero) -> f64 {
    %matrix = func.call @diagonal(%x) : (!vector) -> tensor<?x?xf64, #CSR>
    %zeros = tensor.splat %zero[%n] : !vector
    %y = linalg.matvec ins(%matrix, %ones : tensor<?x?xf64, #CSR>, !vector) outs(%zeros : !vector) -> !vector
    %part = func.call @last(%y, %ok) : (!vector, i1) -> f64
    scf.reduce(%part : f64) {
    ^bb0(%lhs: f64, %rhs: f64):
      %sum = arith.addf %lhs, %rhs : f64
      scf.reduce.return %sum : f64
    }
  }
  return %r : f64
}

llvm.func @inLLVM(%number: f64, %size: i64, %ok: i1) -> f64 {
  %n = arith.index_cast %size : i64 to index
  %x = tensor.splat %number[%n] : !vector
  %y = func.call @twice(%x) : (!vector) -> !vector
  llvm.br ^next
^next:
  %r = func.call @last(%y, %ok) : (!vector, i1) -> f64
  llvm.return %r : f64
}

// Calls `measure` in each of many iterations, which must not pile up.
func.func @repeat(%x: !vector, %count: index, %measure: () -> ()) attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %first = call @diagonal(%x) : (!vector) -> tensor<?x?xf64, #CSR>
  %final = scf.for %i = %c0 to %count step %c1 iter_args(%old = %first) -> tensor<?x?xf64, #CSR> {
    func.call @carried(%x, %true) : (!vector, i1) -> f64
    func.call @external(%x, %true) : (!vector, i1) -> f64
    func.call_indirect %measure() : () -> ()
    %new = func.call @diagonal(%x) : (!vector) -> tensor<?x?xf64, #CSR>
    scf.yield %new : tensor<?x?xf64, #CSR>
  }
  return
}
