// Multiplies two square matrices by Strassen's method: seven products of half
// the size in place of eight. Input: the side.

!matrix = memref<?x?xf64, strided<[?, 1], offset: ?>>

// %c = %a %b. Below a side of 64 the extra additions cost more than the eighth
// product, on any number of cores, and an odd side has no halves.
func.func private @multiply(%a: !matrix, %b: !matrix, %c: !matrix) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %n = memref.dim %c, %c0 : !matrix
  %is_small = arith.cmpi sle, %n, %c64 : index
  %is_odd = arith.index_cast %n : index to i1
  %is_plain = arith.ori %is_small, %is_odd : i1
  scf.if %is_plain {
    func.call @multiply_plainly(%a, %b, %c) : (!matrix, !matrix, !matrix) -> ()
  } else {
    func.call @multiply_quadrants(%a, %b, %c)
        : (!matrix, !matrix, !matrix) -> ()
  }
  return
}

func.func private @multiply_plainly(%a: !matrix, %b: !matrix, %c: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %n = memref.dim %c, %c0 : !matrix
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.parallel (%j) = (%c0) to (%n) step (%c1) {
      memref.store %zero, %c[%i, %j] : !matrix
    }
    scf.for %k = %c0 to %n step %c1 {
      %factor = memref.load %a[%i, %k] : !matrix
      scf.parallel (%j) = (%c0) to (%n) step (%c1) {
        %element = memref.load %b[%k, %j] : !matrix
        %sum = memref.load %c[%i, %j] : !matrix
        %term = arith.mulf %factor, %element : f64
        %next = arith.addf %sum, %term : f64
        memref.store %next, %c[%i, %j] : !matrix
      }
    }
  }
  return
}

func.func private @multiply_quadrants(%a: !matrix, %b: !matrix, %c: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a11, %a12, %a21, %a22 = call @quadrants(%a)
      : (!matrix) -> (!matrix, !matrix, !matrix, !matrix)
  %b11, %b12, %b21, %b22 = call @quadrants(%b)
      : (!matrix) -> (!matrix, !matrix, !matrix, !matrix)
  %c11, %c12, %c21, %c22 = call @quadrants(%c)
      : (!matrix) -> (!matrix, !matrix, !matrix, !matrix)

  %m1, %m2, %m3, %m4, %m5, %m6, %m7 = tpal.par
      -> (!matrix, !matrix, !matrix, !matrix, !matrix, !matrix, !matrix) {
    %left = func.call @add(%a11, %a22) : (!matrix, !matrix) -> !matrix
    %right = func.call @add(%b11, %b22) : (!matrix, !matrix) -> !matrix
    %m = func.call @product(%left, %right) : (!matrix, !matrix) -> !matrix
    memref.dealloc %left : !matrix
    memref.dealloc %right : !matrix
    tpal.yield %m : !matrix
  }, {
    %left = func.call @add(%a21, %a22) : (!matrix, !matrix) -> !matrix
    %m = func.call @product(%left, %b11) : (!matrix, !matrix) -> !matrix
    memref.dealloc %left : !matrix
    tpal.yield %m : !matrix
  }, {
    %right = func.call @subtract(%b12, %b22) : (!matrix, !matrix) -> !matrix
    %m = func.call @product(%a11, %right) : (!matrix, !matrix) -> !matrix
    memref.dealloc %right : !matrix
    tpal.yield %m : !matrix
  }, {
    %right = func.call @subtract(%b21, %b11) : (!matrix, !matrix) -> !matrix
    %m = func.call @product(%a22, %right) : (!matrix, !matrix) -> !matrix
    memref.dealloc %right : !matrix
    tpal.yield %m : !matrix
  }, {
    %left = func.call @add(%a11, %a12) : (!matrix, !matrix) -> !matrix
    %m = func.call @product(%left, %b22) : (!matrix, !matrix) -> !matrix
    memref.dealloc %left : !matrix
    tpal.yield %m : !matrix
  }, {
    %left = func.call @subtract(%a21, %a11) : (!matrix, !matrix) -> !matrix
    %right = func.call @add(%b11, %b12) : (!matrix, !matrix) -> !matrix
    %m = func.call @product(%left, %right) : (!matrix, !matrix) -> !matrix
    memref.dealloc %left : !matrix
    memref.dealloc %right : !matrix
    tpal.yield %m : !matrix
  }, {
    %left = func.call @subtract(%a12, %a22) : (!matrix, !matrix) -> !matrix
    %right = func.call @add(%b21, %b22) : (!matrix, !matrix) -> !matrix
    %m = func.call @product(%left, %right) : (!matrix, !matrix) -> !matrix
    memref.dealloc %left : !matrix
    memref.dealloc %right : !matrix
    tpal.yield %m : !matrix
  }

  %half = memref.dim %c11, %c0 : !matrix
  scf.parallel (%i, %j) = (%c0, %c0) to (%half, %half) step (%c1, %c1) {
    %p1 = memref.load %m1[%i, %j] : !matrix
    %p2 = memref.load %m2[%i, %j] : !matrix
    %p3 = memref.load %m3[%i, %j] : !matrix
    %p4 = memref.load %m4[%i, %j] : !matrix
    %p5 = memref.load %m5[%i, %j] : !matrix
    %p6 = memref.load %m6[%i, %j] : !matrix
    %p7 = memref.load %m7[%i, %j] : !matrix
    %p1_p4 = arith.addf %p1, %p4 : f64
    %p7_p5 = arith.subf %p7, %p5 : f64
    %p1_p2 = arith.subf %p1, %p2 : f64
    %p3_p6 = arith.addf %p3, %p6 : f64
    %upper_left = arith.addf %p1_p4, %p7_p5 : f64
    %upper_right = arith.addf %p3, %p5 : f64
    %lower_left = arith.addf %p2, %p4 : f64
    %lower_right = arith.addf %p1_p2, %p3_p6 : f64
    memref.store %upper_left, %c11[%i, %j] : !matrix
    memref.store %upper_right, %c12[%i, %j] : !matrix
    memref.store %lower_left, %c21[%i, %j] : !matrix
    memref.store %lower_right, %c22[%i, %j] : !matrix
  }
  memref.dealloc %m1 : !matrix
  memref.dealloc %m2 : !matrix
  memref.dealloc %m3 : !matrix
  memref.dealloc %m4 : !matrix
  memref.dealloc %m5 : !matrix
  memref.dealloc %m6 : !matrix
  memref.dealloc %m7 : !matrix
  return
}

func.func private @quadrants(%whole: !matrix)
    -> (!matrix, !matrix, !matrix, !matrix) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %n = memref.dim %whole, %c0 : !matrix
  %half = arith.divui %n, %c2 : index
  %q11 = memref.subview %whole[%c0, %c0] [%half, %half] [1, 1]
      : !matrix to !matrix
  %q12 = memref.subview %whole[%c0, %half] [%half, %half] [1, 1]
      : !matrix to !matrix
  %q21 = memref.subview %whole[%half, %c0] [%half, %half] [1, 1]
      : !matrix to !matrix
  %q22 = memref.subview %whole[%half, %half] [%half, %half] [1, 1]
      : !matrix to !matrix
  return %q11, %q12, %q21, %q22 : !matrix, !matrix, !matrix, !matrix
}

// These three return a new matrix, which the caller frees.

func.func private @product(%a: !matrix, %b: !matrix) -> !matrix {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : !matrix
  %result = call @new_matrix(%n) : (index) -> !matrix
  call @multiply(%a, %b, %result) : (!matrix, !matrix, !matrix) -> ()
  return %result : !matrix
}

func.func private @add(%a: !matrix, %b: !matrix) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : !matrix
  %result = call @new_matrix(%n) : (index) -> !matrix
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) {
    %x = memref.load %a[%i, %j] : !matrix
    %y = memref.load %b[%i, %j] : !matrix
    %sum = arith.addf %x, %y : f64
    memref.store %sum, %result[%i, %j] : !matrix
  }
  return %result : !matrix
}

func.func private @subtract(%a: !matrix, %b: !matrix) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : !matrix
  %result = call @new_matrix(%n) : (index) -> !matrix
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) {
    %x = memref.load %a[%i, %j] : !matrix
    %y = memref.load %b[%i, %j] : !matrix
    %difference = arith.subf %x, %y : f64
    memref.store %difference, %result[%i, %j] : !matrix
  }
  return %result : !matrix
}

func.func private @new_matrix(%n: index) -> !matrix {
  %storage = memref.alloc(%n, %n) {alignment = 64} : memref<?x?xf64>
  %matrix = memref.cast %storage : memref<?x?xf64> to !matrix
  return %matrix : !matrix
}

func.func @kernel(%a: !matrix, %b: !matrix, %c: !matrix)
    attributes {no_inline, passthrough = ["noinline"]} {
  call @multiply(%a, %b, %c) : (!matrix, !matrix, !matrix) -> ()
  return
}

// Element (i, j) is a random digit that depends on %seed + 2 i + j. So the four
// quadrants differ, and yet the product's checksum is quick to work out.
func.func private @random_matrix(%n: index, %seed: index) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %matrix = call @new_matrix(%n) : (index) -> !matrix
  scf.for %i = %c0 to %n step %c1 {
    %twice = arith.addi %i, %i : index
    %row_key = arith.addi %seed, %twice : index
    scf.for %j = %c0 to %n step %c1 {
      %key = arith.addi %row_key, %j : index
      %digit = func.call @random_below(%key, %c10) : (index, index) -> index
      %number = arith.index_cast %digit : index to i32
      %value = arith.sitofp %number : i32 to f64
      memref.store %value, %matrix[%i, %j] : !matrix
    }
  }
  return %matrix : !matrix
}

func.func private @mallopt(i32, i32) -> i32

// By default malloc gives the temporaries back to the system, and nearly half
// of a run would be page faults.
func.func private @keep_freed_memory() {
  %trim_threshold = arith.constant -1 : i32
  %mmap_max = arith.constant -4 : i32
  %never = arith.constant 0x7FFFFFFF : i32
  %none = arith.constant 0 : i32
  call @mallopt(%trim_threshold, %never) : (i32, i32) -> i32
  call @mallopt(%mmap_max, %none) : (i32, i32) -> i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %unwritten = arith.constant -1.0 : f64
  call @keep_freed_memory() : () -> ()
  %n = call @read_size() : () -> index
  %unused_key = arith.muli %c3, %n : index
  %a = call @random_matrix(%n, %c0) : (index, index) -> !matrix
  %b = call @random_matrix(%n, %unused_key) : (index, index) -> !matrix
  %storage = memref.alloc(%n, %n) {alignment = 64} : memref<?x?xf64>
  %c = memref.cast %storage : memref<?x?xf64> to !matrix
  %elements = memref.collapse_shape %storage [[0, 1]]
      : memref<?x?xf64> into memref<?xf64>

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    func.call @fill_vector(%elements, %unwritten) : (memref<?xf64>, f64) -> ()
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%a, %b, %c) : (!matrix, !matrix, !matrix) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %checksum = func.call @checksum_vector(%elements) : (memref<?xf64>) -> i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
