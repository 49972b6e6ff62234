// Counts random keys. Input: the number of keys, how often to count them in a
// run, and the number of bins.

!integers = memref<?xi32>

func.func @kernel(%keys: !integers, %counts: !integers)
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %n = memref.dim %keys, %c0 : !integers
  %bins = memref.dim %counts, %c0 : !integers
  scf.parallel (%bin) = (%c0) to (%bins) step (%c1) {
    memref.store %zero, %counts[%bin] : !integers
  }
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %key = memref.load %keys[%i] : !integers
    %bin = arith.index_cast %key : i32 to index
    tpal.update %one, %counts[%bin] : !integers by arith.addi
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = call @read_size() : () -> index
  %repeats = call @read_size() : () -> index
  %bins = call @read_size() : () -> index
  %keys = call @random_integers(%n, %bins) : (index, index) -> !integers
  %counts = call @random_integers(%bins, %bins) : (index, index) -> !integers
  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    %start = func.call @nanoseconds() : () -> i64
    scf.for %repeat = %c0 to %repeats step %c1 {
      func.call @kernel(%keys, %counts)
          : (!integers, !integers) -> ()
    }
    %stop = func.call @nanoseconds() : () -> i64
    %checksum = func.call @checksum_integers(%counts) : (!integers) -> i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
