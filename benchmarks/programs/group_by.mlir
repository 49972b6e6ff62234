// The sum and the number of the values with each key. The values are whole, so
// every order gives the same sums. Input: the number of rows, how often to
// group them in a run, and the number of groups.

!integers = memref<?xi32>
!reals = memref<?xf64>

func.func @kernel(%keys: !integers, %values: !reals, %sums: !reals,
                  %counts: !integers)
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %none = arith.constant 0.0 : f64
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %n = memref.dim %keys, %c0 : !integers
  %groups = memref.dim %sums, %c0 : !reals
  scf.parallel (%group) = (%c0) to (%groups) step (%c1) {
    memref.store %none, %sums[%group] : !reals
    memref.store %zero, %counts[%group] : !integers
  }
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %key = memref.load %keys[%i] : !integers
    %value = memref.load %values[%i] : !reals
    %group = arith.index_cast %key : i32 to index
    tpal.update %value, %sums[%group] : !reals by arith.addf
    tpal.update %one, %counts[%group] : !integers by arith.addi
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = call @read_size() : () -> index
  %repeats = call @read_size() : () -> index
  %groups = call @read_size() : () -> index
  %keys = call @random_integers(%n, %groups) : (index, index) -> !integers
  %values = call @sawtooth(%n) : (index) -> !reals
  %sums = call @sawtooth(%groups) : (index) -> !reals
  %counts = call @random_integers(%groups, %groups) : (index, index) -> !integers
  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    %start = func.call @nanoseconds() : () -> i64
    scf.for %repeat = %c0 to %repeats step %c1 {
      func.call @kernel(%keys, %values, %sums, %counts)
          : (!integers, !reals, !reals, !integers) -> ()
    }
    %stop = func.call @nanoseconds() : () -> i64
    %of_sums = func.call @checksum_vector(%sums) : (!reals) -> i64
    %of_counts = func.call @checksum_integers(%counts) : (!integers) -> i64
    %checksum = arith.addi %of_sums, %of_counts : i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
