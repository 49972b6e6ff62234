// Sums floats. They are whole, so the peers' orders give the same sum as ours.
// Input: how many there are, and how often to sum them in a run.

!reals = memref<?xf64>

func.func @kernel(%values: !reals, %result: memref<f64>)
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %n = memref.dim %values, %c0 : !reals
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero) -> f64 {
    %value = memref.load %values[%i] : !reals
    scf.reduce(%value : f64) {
    ^bb0(%left: f64, %right: f64):
      %both = arith.addf %left, %right fastmath<reassoc> : f64
      scf.reduce.return %both : f64
    }
  }
  memref.store %sum, %result[] : memref<f64>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = call @read_size() : () -> index
  %repeats = call @read_size() : () -> index
  %values = call @sawtooth(%n) : (index) -> !reals
  %result = memref.alloc() : memref<f64>
  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    %start = func.call @nanoseconds() : () -> i64
    scf.for %repeat = %c0 to %repeats step %c1 {
      func.call @kernel(%values, %result)
          : (!reals, memref<f64>) -> ()
    }
    %stop = func.call @nanoseconds() : () -> i64
    %sum = memref.load %result[] : memref<f64>
    %checksum = arith.fptosi %sum : f64 to i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
