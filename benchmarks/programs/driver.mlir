// What every benchmark shares: the conversation with the harness, the clock and
// checksums. The harness appends this file to a program's own.
//
// A program reads its sizes, builds its input and prints "ready". Each later
// line on stdin asks for one run per character, and each run prints
// "<nanoseconds> <checksum>". So "echo '1000 rrr' | tpal-run ..." runs thrice.
//
// Each @kernel is marked both no_inline, for MLIR, and passthrough noinline, for
// LLVM: convert-func-to-llvm drops the first. It returns its answer through
// memory, because LLVM may move a call that only reads out of the timed span.

func.func private @getchar() -> i32
func.func private @fflush(!llvm.ptr) -> i32
func.func private @clock_gettime(i32, !llvm.ptr) -> i32
llvm.func @scanf(!llvm.ptr, ...) -> i32
llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.mlir.global private constant @size_format("%ld%*c\00")
llvm.mlir.global private constant @run_format("%ld %lu\0A\00")
llvm.mlir.global private constant @ready_message("ready\0A\00")

// Reads a number and the one separator after it.
func.func private @read_number() -> i64 {
  %one = arith.constant 1 : i64
  %slot = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.store %one, %slot : i64, !llvm.ptr
  %format = llvm.mlir.addressof @size_format : !llvm.ptr
  llvm.call @scanf(%format, %slot) vararg(!llvm.func<i32 (ptr, ...)>)
      : (!llvm.ptr, !llvm.ptr) -> i32
  %number = llvm.load %slot : !llvm.ptr -> i64
  return %number : i64
}

func.func private @read_size() -> index {
  %number = call @read_number() : () -> i64
  %size = arith.index_cast %number : i64 to index
  return %size : index
}

func.func private @flush() {
  %all_streams = llvm.mlir.zero : !llvm.ptr
  call @fflush(%all_streams) : (!llvm.ptr) -> i32
  return
}

func.func private @announce_ready() {
  %message = llvm.mlir.addressof @ready_message : !llvm.ptr
  llvm.call @printf(%message) vararg(!llvm.func<i32 (ptr, ...)>)
      : (!llvm.ptr) -> i32
  call @flush() : () -> ()
  return
}

// Waits until a run is asked for; false at the end of input. Results are held
// back to the end of the line, so the harness sleeps through all of its runs.
func.func private @await_run() -> i1 {
  %newline = arith.constant 10 : i32
  %eof = arith.constant -1 : i32
  %request = scf.while : () -> i32 {
    %char = func.call @getchar() : () -> i32
    %ends_line = arith.cmpi eq, %char, %newline : i32
    scf.condition(%ends_line) %char : i32
  } do {
  ^bb0(%char: i32):
    func.call @flush() : () -> ()
    scf.yield
  }
  %wanted = arith.cmpi ne, %request, %eof : i32
  return %wanted : i1
}

func.func private @nanoseconds() -> i64 {
  %monotonic = arith.constant 1 : i32
  %one = arith.constant 1 : i64
  %billion = arith.constant 1000000000 : i64
  %slot = llvm.alloca %one x !llvm.array<2 x i64> : (i64) -> !llvm.ptr
  call @clock_gettime(%monotonic, %slot) : (i32, !llvm.ptr) -> i32
  %time = llvm.load %slot : !llvm.ptr -> !llvm.array<2 x i64>
  %seconds = llvm.extractvalue %time[0] : !llvm.array<2 x i64>
  %fraction = llvm.extractvalue %time[1] : !llvm.array<2 x i64>
  %whole = arith.muli %seconds, %billion : i64
  %now = arith.addi %whole, %fraction : i64
  return %now : i64
}

func.func private @report_run(%start: i64, %stop: i64, %checksum: i64) {
  %elapsed = arith.subi %stop, %start : i64
  %format = llvm.mlir.addressof @run_format : !llvm.ptr
  llvm.call @printf(%format, %elapsed, %checksum)
      vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64, i64) -> i32
  return
}

// A pseudo-random number below %bound that depends only on %key.
func.func private @random_below(%key: index, %bound: index) -> index {
  %multiplier = arith.constant 0x1E3779B97F4A7C15 : index
  %c32 = arith.constant 32 : index
  %spread = arith.muli %key, %multiplier : index
  %high = arith.shrui %spread, %c32 : index
  %folded = arith.xori %spread, %high : index
  %mixed = arith.muli %folded, %multiplier : index
  %fraction = arith.shrui %mixed, %c32 : index
  %scaled = arith.muli %fraction, %bound : index
  %number = arith.shrui %scaled, %c32 : index
  return %number : index
}

// A checksum is the sum of (2 * position + 1) * value, modulo 2^64. The weights
// are odd and distinct, so one wrong value or one swap always changes it.
func.func private @add_to_checksum(%sum: i64, %position: index, %value: i64)
    -> i64 {
  %one = arith.constant 1 : i64
  %number = arith.index_cast %position : index to i64
  %even = arith.addi %number, %number : i64
  %weight = arith.addi %even, %one : i64
  %term = arith.muli %weight, %value : i64
  %total = arith.addi %sum, %term : i64
  return %total : i64
}

// The elements must be whole numbers.
func.func private @checksum_vector(%vector: memref<?xf64>) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %n = memref.dim %vector, %c0 : memref<?xf64>
  %checksum = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> i64 {
    %element = memref.load %vector[%i] : memref<?xf64>
    %value = arith.fptosi %element : f64 to i64
    %next = func.call @add_to_checksum(%sum, %i, %value)
        : (i64, index, i64) -> i64
    scf.yield %next : i64
  }
  return %checksum : i64
}

func.func private @checksum_matrix(%matrix: memref<?x?xi32>) -> i64 {
  %flat = memref.collapse_shape %matrix [[0, 1]]
      : memref<?x?xi32> into memref<?xi32>
  %checksum = call @checksum_integers(%flat) : (memref<?xi32>) -> i64
  return %checksum : i64
}

func.func private @checksum_integers(%vector: memref<?xi32>) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %n = memref.dim %vector, %c0 : memref<?xi32>
  %checksum = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> i64 {
    %element = memref.load %vector[%i] : memref<?xi32>
    %value = arith.extsi %element : i32 to i64
    %next = func.call @add_to_checksum(%sum, %i, %value)
        : (i64, index, i64) -> i64
    scf.yield %next : i64
  }
  return %checksum : i64
}

// Outputs are overwritten before each run, or a skipped iteration could hide
// behind the previous run's result.
func.func private @fill_vector(%vector: memref<?xf64>, %value: f64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %vector, %c0 : memref<?xf64>
  scf.for %i = %c0 to %n step %c1 {
    memref.store %value, %vector[%i] : memref<?xf64>
  }
  return
}

func.func private @fill_integers(%vector: memref<?xi32>, %value: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %vector, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    memref.store %value, %vector[%i] : memref<?xi32>
  }
  return
}

func.func private @fill_matrix(%matrix: memref<?x?xi32>, %value: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %matrix, %c0 : memref<?x?xi32>
  %columns = memref.dim %matrix, %c1 : memref<?x?xi32>
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %j = %c0 to %columns step %c1 {
      memref.store %value, %matrix[%i, %j] : memref<?x?xi32>
    }
  }
  return
}

// A new vector of pseudo-random numbers below %bound.
func.func private @random_integers(%n: index, %bound: index) -> memref<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %vector = memref.alloc(%n) {alignment = 64} : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %number = func.call @random_below(%i, %bound) : (index, index) -> index
    %value = arith.index_cast %number : index to i32
    memref.store %value, %vector[%i] : memref<?xi32>
  }
  return %vector : memref<?xi32>
}

// A new vector 1, 2, ..., 8, 1, 2, ...: sums of small whole numbers are exact
// in any order.
func.func private @sawtooth(%n: index) -> memref<?xf64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %vector = memref.alloc(%n) {alignment = 64} : memref<?xf64>
  scf.for %i = %c0 to %n step %c1 {
    %value = func.call @tooth(%i) : (index) -> f64
    memref.store %value, %vector[%i] : memref<?xf64>
  }
  return %vector : memref<?xf64>
}

// 1 + i mod 8
func.func private @tooth(%i: index) -> f64 {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %phase = arith.remui %i, %c8 : index
  %height = arith.addi %phase, %c1 : index
  %number = arith.index_cast %height : index to i32
  %value = arith.sitofp %number : i32 to f64
  return %value : f64
}
