// Sorts random 31-bit keys a byte at a time, lowest byte first. Input: the
// number of keys.
//
// Each pass is a stable counting sort: a histogram, its prefix sums, and an
// append to the list of each key's digit.

!keys = memref<?xi32>
!per_digit = memref<256xindex>

func.func private @digit(%key: i32, %shift: i32) -> index {
  %mask = arith.constant 255 : i32
  %shifted = arith.shrui %key, %shift : i32
  %byte = arith.andi %shifted, %mask : i32
  %digit = arith.index_cast %byte : i32 to index
  return %digit : index
}

func.func private @sort_by_digit(%from: !keys, %to: !keys, %shift: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %digits = arith.constant 256 : index
  %n = memref.dim %from, %c0 : !keys
  %places = memref.alloca() : !per_digit
  linalg.fill ins(%c0 : index) outs(%places : !per_digit)
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %key = memref.load %from[%i] : !keys
    %digit = func.call @digit(%key, %shift) : (i32, i32) -> index
    tpal.update %c1, %places[%digit] : !per_digit by arith.addi
  }
  %total = memref.alloca() : memref<index>
  memref.store %c0, %total[] : memref<index>
  scf.parallel (%digit) = (%c0) to (%digits) step (%c1) {
    %count = memref.load %places[%digit] : !per_digit
    %before, %through = tpal.scan %count, %total[] : memref<index> by arith.addi
    memref.store %before, %places[%digit] : !per_digit
  }
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %key = memref.load %from[%i] : !keys
    %digit = func.call @digit(%key, %shift) : (i32, i32) -> index
    tpal.append %key to %to at %places[%digit] : !keys at !per_digit
  }
  return
}

// The number of passes is even, so the result is in %keys.
func.func @kernel(%keys: !keys, %scratch: !keys)
    attributes {no_inline, passthrough = ["noinline"]} {
  %zero = arith.constant 0 : i32
  %digit_bits = arith.constant 8 : i32
  %key_bits = arith.constant 32 : i32
  scf.for %shift = %zero to %key_bits step %digit_bits
      iter_args(%from = %keys, %to = %scratch) -> (!keys, !keys) : i32 {
    func.call @sort_by_digit(%from, %to, %shift) : (!keys, !keys, i32) -> ()
    scf.yield %to, %from : !keys, !keys
  }
  return
}

// Draws the keys uniformly, and wipes what the last run left in %scratch.
func.func private @shuffle(%keys: !keys, %scratch: !keys) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %bound = arith.constant 0x80000000 : index
  %unwritten = arith.constant -1 : i32
  %n = memref.dim %keys, %c0 : !keys
  scf.for %i = %c0 to %n step %c1 {
    %number = func.call @random_below(%i, %bound) : (index, index) -> index
    %key = arith.index_cast %number : index to i32
    memref.store %key, %keys[%i] : !keys
    memref.store %unwritten, %scratch[%i] : !keys
  }
  return
}

func.func @main() {
  %n = call @read_size() : () -> index
  %keys = memref.alloc(%n) {alignment = 64} : !keys
  %scratch = memref.alloc(%n) {alignment = 64} : !keys

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    func.call @shuffle(%keys, %scratch) : (!keys, !keys) -> ()
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%keys, %scratch) : (!keys, !keys) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %checksum = func.call @checksum_integers(%keys) : (!keys) -> i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
