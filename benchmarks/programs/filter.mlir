// Keeps, in order, the half of some random numbers below 1000 that are below
// 500. Input: how many there are, and how often to filter them in a run.

!integers = memref<?xi32>

func.func @kernel(%values: !integers, %kept: !integers, %length: memref<index>)
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %limit = arith.constant 500 : i32
  %n = memref.dim %values, %c0 : !integers
  memref.store %c0, %length[] : memref<index>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %value = memref.load %values[%i] : !integers
    %is_small = arith.cmpi slt, %value, %limit : i32
    scf.if %is_small {
      tpal.append %value to %kept at %length[] : !integers at memref<index>
    }
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = call @read_size() : () -> index
  %repeats = call @read_size() : () -> index
  %bound = arith.constant 1000 : index
  %zero = arith.constant 0 : i32
  %values = call @random_integers(%n, %bound) : (index, index) -> !integers
  %kept = memref.alloc(%n) {alignment = 64} : !integers
  %length = memref.alloc() : memref<index>
  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    func.call @fill_integers(%kept, %zero) : (!integers, i32) -> ()
    %start = func.call @nanoseconds() : () -> i64
    scf.for %repeat = %c0 to %repeats step %c1 {
      func.call @kernel(%values, %kept, %length)
          : (!integers, !integers, memref<index>) -> ()
    }
    %stop = func.call @nanoseconds() : () -> i64
    %of_kept = func.call @checksum_integers(%kept) : (!integers) -> i64
    %count = memref.load %length[] : memref<index>
    %of_count = arith.index_cast %count : index to i64
    %checksum = arith.addi %of_kept, %of_count : i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
