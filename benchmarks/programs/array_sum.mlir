// Sums an array. Input: its length.
//
// The elements are integers so that upstream's serial code is vectorised too;
// LLVM would have to add floats one by one.

func.func @kernel(%values: memref<?xi64>, %result: memref<i64>)
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %n = memref.dim %values, %c0 : memref<?xi64>
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero) -> i64 {
    %value = memref.load %values[%i] : memref<?xi64>
    scf.reduce(%value : i64) {
    ^bb0(%left: i64, %right: i64):
      %both = arith.addi %left, %right : i64
      scf.reduce.return %both : i64
    }
  }
  memref.store %sum, %result[] : memref<i64>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = call @read_size() : () -> index
  %result = memref.alloc() : memref<i64>
  %values = memref.alloc(%n) {alignment = 64} : memref<?xi64>
  scf.for %i = %c0 to %n step %c1 {
    %successor = arith.addi %i, %c1 : index
    %value = arith.index_cast %successor : index to i64
    memref.store %value, %values[%i] : memref<?xi64>
  }

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%values, %result) : (memref<?xi64>, memref<i64>) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %sum = memref.load %result[] : memref<i64>
    func.call @report_run(%start, %stop, %sum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
