// A run of short parallel regions, each y += a x on vectors that fit in cache.
// It measures what entering, sharing and leaving a region costs. Input: the
// length of the vectors, and the number of regions.

func.func @kernel(%regions: index, %a: f64, %x: memref<?xf64>,
                  %y: memref<?xf64>)
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %y, %c0 : memref<?xf64>
  scf.for %region = %c0 to %regions step %c1 {
    scf.parallel (%i) = (%c0) to (%n) step (%c1) {
      %x_i = memref.load %x[%i] : memref<?xf64>
      %y_i = memref.load %y[%i] : memref<?xf64>
      %scaled = arith.mulf %a, %x_i : f64
      %updated = arith.addf %y_i, %scaled : f64
      memref.store %updated, %y[%i] : memref<?xf64>
    }
  }
  return
}

func.func @main() {
  %zero = arith.constant 0.0 : f64
  %a = arith.constant 3.0 : f64
  %n = call @read_size() : () -> index
  %regions = call @read_size() : () -> index
  %x = call @sawtooth(%n) : (index) -> memref<?xf64>
  %y = memref.alloc(%n) {alignment = 64} : memref<?xf64>

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    func.call @fill_vector(%y, %zero) : (memref<?xf64>, f64) -> ()
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%regions, %a, %x, %y)
        : (index, f64, memref<?xf64>, memref<?xf64>) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %checksum = func.call @checksum_vector(%y) : (memref<?xf64>) -> i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
