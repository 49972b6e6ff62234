// y = A x for a square sparse matrix in compressed sparse row form. Input: the
// number of rows.
//
// One of the matrix_*.mlir files gives the shape of A, by defining
//   @row_length(row, n)    the number of entries in a row, and
//   @column(row, k, n)     the column of its k-th entry.

// Both levels are parallel: which one holds the work depends on the matrix.
func.func @kernel(%row_starts: memref<?xindex>, %columns: memref<?xi32>,
                  %values: memref<?xf64>, %x: memref<?xf64>, %y: memref<?xf64>)
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %n = memref.dim %y, %c0 : memref<?xf64>
  scf.parallel (%row) = (%c0) to (%n) step (%c1) {
    %next_row = arith.addi %row, %c1 : index
    %begin = memref.load %row_starts[%row] : memref<?xindex>
    %end = memref.load %row_starts[%next_row] : memref<?xindex>
    %dot = scf.parallel (%k) = (%begin) to (%end) step (%c1)
        init (%zero) -> f64 {
      %stored_column = memref.load %columns[%k] : memref<?xi32>
      %column = arith.index_cast %stored_column : i32 to index
      %a = memref.load %values[%k] : memref<?xf64>
      %b = memref.load %x[%column] : memref<?xf64>
      %product = arith.mulf %a, %b : f64
      scf.reduce(%product : f64) {
      ^bb0(%left: f64, %right: f64):
        %both = arith.addf %left, %right : f64
        scf.reduce.return %both : f64
      }
    }
    memref.store %dot, %y[%row] : memref<?xf64>
  }
  return
}

// The entry at (row, column) is 1 + (row + column) mod 8.
func.func private @build_matrix(%n: index)
    -> (memref<?xindex>, memref<?xi32>, memref<?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %fenceposts = arith.addi %n, %c1 : index
  %row_starts = memref.alloc(%fenceposts) {alignment = 64} : memref<?xindex>
  %entries = scf.for %row = %c0 to %n step %c1
      iter_args(%begin = %c0) -> index {
    memref.store %begin, %row_starts[%row] : memref<?xindex>
    %length = func.call @row_length(%row, %n) : (index, index) -> index
    %end = arith.addi %begin, %length : index
    scf.yield %end : index
  }
  memref.store %entries, %row_starts[%n] : memref<?xindex>

  %columns = memref.alloc(%entries) {alignment = 64} : memref<?xi32>
  %values = memref.alloc(%entries) {alignment = 64} : memref<?xf64>
  scf.for %row = %c0 to %n step %c1 {
    %begin = memref.load %row_starts[%row] : memref<?xindex>
    %length = func.call @row_length(%row, %n) : (index, index) -> index
    scf.for %k = %c0 to %length step %c1 {
      %entry = arith.addi %begin, %k : index
      %column = func.call @column(%row, %k, %n) : (index, index, index) -> index
      %stored_column = arith.index_cast %column : index to i32
      memref.store %stored_column, %columns[%entry] : memref<?xi32>
      %antidiagonal = arith.addi %row, %column : index
      %value = func.call @tooth(%antidiagonal) : (index) -> f64
      memref.store %value, %values[%entry] : memref<?xf64>
    }
  }
  return %row_starts, %columns, %values
      : memref<?xindex>, memref<?xi32>, memref<?xf64>
}

// A column drawn uniformly for the k-th entry of a row. Repeats add up.
func.func private @random_column(%row: index, %k: index, %n: index) -> index {
  %row_key = arith.muli %row, %n : index
  %key = arith.addi %row_key, %k : index
  %column = call @random_below(%key, %n) : (index, index) -> index
  return %column : index
}

func.func @main() {
  %unwritten = arith.constant -1.0 : f64
  %n = call @read_size() : () -> index
  %row_starts, %columns, %values = call @build_matrix(%n)
      : (index) -> (memref<?xindex>, memref<?xi32>, memref<?xf64>)
  %x = call @sawtooth(%n) : (index) -> memref<?xf64>
  %y = memref.alloc(%n) {alignment = 64} : memref<?xf64>

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    func.call @fill_vector(%y, %unwritten) : (memref<?xf64>, f64) -> ()
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%row_starts, %columns, %values, %x, %y)
        : (memref<?xindex>, memref<?xi32>, memref<?xf64>, memref<?xf64>,
           memref<?xf64>) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %checksum = func.call @checksum_vector(%y) : (memref<?xf64>) -> i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
