// The running sum of random numbers below 16. Input: how many there are, and how
// often to sum them in a run.

!integers = memref<?xi32>

func.func @kernel(%values: !integers, %sums: !integers)
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %n = memref.dim %values, %c0 : !integers
  %total = memref.alloca() : memref<i32>
  memref.store %zero, %total[] : memref<i32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %value = memref.load %values[%i] : !integers
    %before, %after = tpal.scan %value, %total[] : memref<i32> by arith.addi
    memref.store %after, %sums[%i] : !integers
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = call @read_size() : () -> index
  %repeats = call @read_size() : () -> index
  %bound = arith.constant 16 : index
  %zero = arith.constant 0 : i32
  %values = call @random_integers(%n, %bound) : (index, index) -> !integers
  %sums = memref.alloc(%n) {alignment = 64} : !integers
  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    func.call @fill_integers(%sums, %zero) : (!integers, i32) -> ()
    %start = func.call @nanoseconds() : () -> i64
    scf.for %repeat = %c0 to %repeats step %c1 {
      func.call @kernel(%values, %sums)
          : (!integers, !integers) -> ()
    }
    %stop = func.call @nanoseconds() : () -> i64
    %checksum = func.call @checksum_integers(%sums) : (!integers) -> i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
