// All-pairs shortest paths. Input: the number of vertices, and of steps. With
// fewer steps than vertices, paths go only through that many of the first ones.

// Each step reads one matrix and writes the other. In place, iterations would
// write row and column k while others read them, which scf.parallel forbids.
// Returns the matrix that was written last.
func.func @kernel(%edges: memref<?x?xi32>, %scratch: memref<?x?xi32>,
                  %steps: index) -> memref<?x?xi32>
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %edges, %c0 : memref<?x?xi32>
  %last:2 = scf.for %k = %c0 to %steps step %c1
      iter_args(%old = %edges, %new = %scratch)
      -> (memref<?x?xi32>, memref<?x?xi32>) {
    scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) {
      %direct = memref.load %old[%i, %j] : memref<?x?xi32>
      %to_k = memref.load %old[%i, %k] : memref<?x?xi32>
      %from_k = memref.load %old[%k, %j] : memref<?x?xi32>
      %through_k = arith.addi %to_k, %from_k : i32
      %shorter = arith.minsi %direct, %through_k : i32
      memref.store %shorter, %new[%i, %j] : memref<?x?xi32>
    }
    scf.yield %new, %old : memref<?x?xi32>, memref<?x?xi32>
  }
  return %last#0 : memref<?x?xi32>
}

// With d = (j - i) mod n, the edge from i to j weighs d^2. The shortest path
// then goes round the ring one vertex at a time, and its length is d.
func.func private @build_graph(%edges: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %edges, %c0 : memref<?x?xi32>
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %ahead = arith.subi %j, %i : index
      %around = arith.addi %ahead, %n : index
      %wraps = arith.cmpi slt, %j, %i : index
      %d = arith.select %wraps, %around, %ahead : index
      %square = arith.muli %d, %d : index
      %weight = arith.index_cast %square : index to i32
      memref.store %weight, %edges[%i, %j] : memref<?x?xi32>
    }
  }
  return
}

func.func @main() {
  %unwritten = arith.constant -1 : i32
  %n = call @read_size() : () -> index
  %wanted_steps = call @read_size() : () -> index
  %steps = arith.minui %wanted_steps, %n : index
  %edges = memref.alloc(%n, %n) {alignment = 64} : memref<?x?xi32>
  %scratch = memref.alloc(%n, %n) {alignment = 64} : memref<?x?xi32>

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    func.call @build_graph(%edges) : (memref<?x?xi32>) -> ()
    func.call @fill_matrix(%scratch, %unwritten) : (memref<?x?xi32>, i32) -> ()
    %start = func.call @nanoseconds() : () -> i64
    %paths = func.call @kernel(%edges, %scratch, %steps)
        : (memref<?x?xi32>, memref<?x?xi32>, index) -> memref<?x?xi32>
    %stop = func.call @nanoseconds() : () -> i64
    %checksum = func.call @checksum_matrix(%paths) : (memref<?x?xi32>) -> i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
