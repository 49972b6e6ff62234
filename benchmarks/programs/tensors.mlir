// What the linalg programs share. Their inputs are small whole numbers, so that
// sums of products are exact in any order, fused or not.

// Fills in numbers from -2 to 2, keyed from %first_key on.
func.func private @randomize(%vector: memref<?xf32>, %first_key: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %n = memref.dim %vector, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %key = arith.addi %first_key, %i : index
    %draw = func.call @random_below(%key, %c5) : (index, index) -> index
    %centred = arith.subi %draw, %c2 : index
    %number = arith.index_cast %centred : index to i32
    %value = arith.sitofp %number : i32 to f32
    memref.store %value, %vector[%i] : memref<?xf32>
  }
  return
}

func.func private @random_floats(%n: index, %first_key: index) -> memref<?xf32> {
  %vector = memref.alloc(%n) {alignment = 64} : memref<?xf32>
  call @randomize(%vector, %first_key) : (memref<?xf32>, index) -> ()
  return %vector : memref<?xf32>
}

func.func private @random_matrix(%rows: index, %columns: index,
                                 %first_key: index) -> memref<?x?xf32> {
  %matrix = memref.alloc(%rows, %columns) {alignment = 64} : memref<?x?xf32>
  %flat = memref.collapse_shape %matrix [[0, 1]]
      : memref<?x?xf32> into memref<?xf32>
  call @randomize(%flat, %first_key) : (memref<?xf32>, index) -> ()
  return %matrix : memref<?x?xf32>
}

// Overwrites an output with a value that no run may leave there.
func.func private @spoil(%vector: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %unwritten = arith.constant 1.0e6 : f32
  %n = memref.dim %vector, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    memref.store %unwritten, %vector[%i] : memref<?xf32>
  }
  return
}

// The elements must be whole numbers.
func.func private @checksum_floats(%vector: memref<?xf32>) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %n = memref.dim %vector, %c0 : memref<?xf32>
  %checksum = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> i64 {
    %element = memref.load %vector[%i] : memref<?xf32>
    %value = arith.fptosi %element : f32 to i64
    %next = func.call @add_to_checksum(%sum, %i, %value)
        : (i64, index, i64) -> i64
    scf.yield %next : i64
  }
  return %checksum : i64
}
