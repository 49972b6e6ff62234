// Sorts random 31-bit keys a byte at a time, lowest byte first. Input: the
// number of keys.
//
// Each pass is a stable counting sort over blocks of 16384 keys. The blocks are
// part of the algorithm, and every contender has the same: each needs 256
// counters, and places its keys in order.

!keys = memref<?xi32>
// A row for each digit, and a column for each block.
!counts = memref<256x?xindex>
!per_digit = memref<256xindex>

func.func private @digit(%key: i32, %shift: i32) -> index {
  %mask = arith.constant 255 : i32
  %shifted = arith.shrui %key, %shift : i32
  %byte = arith.andi %shifted, %mask : i32
  %digit = arith.index_cast %byte : i32 to index
  return %digit : index
}

func.func private @block_range(%keys: !keys, %block: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %block_size = arith.constant 16384 : index
  %n = memref.dim %keys, %c0 : !keys
  %begin = arith.muli %block, %block_size : index
  %full_end = arith.addi %begin, %block_size : index
  %end = arith.minsi %full_end, %n : index
  return %begin, %end : index, index
}

func.func private @sort_by_digit(%from: !keys, %to: !keys, %counts: !counts,
                                 %shift: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %digits = arith.constant 256 : index
  %blocks = memref.dim %counts, %c1 : !counts

  scf.parallel (%block) = (%c0) to (%blocks) step (%c1) {
    %tally = memref.alloca() : !per_digit
    scf.parallel (%digit) = (%c0) to (%digits) step (%c1) {
      memref.store %c0, %tally[%digit] : !per_digit
    }
    %begin, %end = func.call @block_range(%from, %block)
        : (!keys, index) -> (index, index)
    scf.for %i = %begin to %end step %c1 {
      %key = memref.load %from[%i] : !keys
      %digit = func.call @digit(%key, %shift) : (i32, i32) -> index
      %count = memref.load %tally[%digit] : !per_digit
      %more = arith.addi %count, %c1 : index
      memref.store %more, %tally[%digit] : !per_digit
    }
    scf.parallel (%digit) = (%c0) to (%digits) step (%c1) {
      %count = memref.load %tally[%digit] : !per_digit
      memref.store %count, %counts[%digit, %block] : !counts
    }
  }

  // A key goes after those with a lower digit (%starts), and after those with
  // its own digit in earlier blocks (%counts, from here on).
  %starts = memref.alloca() : !per_digit
  scf.parallel (%digit) = (%c0) to (%digits) step (%c1) {
    %total = scf.for %block = %c0 to %blocks step %c1
        iter_args(%before = %c0) -> index {
      %count = memref.load %counts[%digit, %block] : !counts
      memref.store %before, %counts[%digit, %block] : !counts
      %through = arith.addi %before, %count : index
      scf.yield %through : index
    }
    memref.store %total, %starts[%digit] : !per_digit
  }
  scf.for %digit = %c0 to %digits step %c1 iter_args(%before = %c0) -> index {
    %total = memref.load %starts[%digit] : !per_digit
    memref.store %before, %starts[%digit] : !per_digit
    %through = arith.addi %before, %total : index
    scf.yield %through : index
  }

  scf.parallel (%block) = (%c0) to (%blocks) step (%c1) {
    %places = memref.alloca() : !per_digit
    scf.parallel (%digit) = (%c0) to (%digits) step (%c1) {
      %start = memref.load %starts[%digit] : !per_digit
      %earlier = memref.load %counts[%digit, %block] : !counts
      %place = arith.addi %start, %earlier : index
      memref.store %place, %places[%digit] : !per_digit
    }
    %begin, %end = func.call @block_range(%from, %block)
        : (!keys, index) -> (index, index)
    scf.for %i = %begin to %end step %c1 {
      %key = memref.load %from[%i] : !keys
      %digit = func.call @digit(%key, %shift) : (i32, i32) -> index
      %place = memref.load %places[%digit] : !per_digit
      %next_place = arith.addi %place, %c1 : index
      memref.store %next_place, %places[%digit] : !per_digit
      memref.store %key, %to[%place] : !keys
    }
  }
  return
}

// The number of passes is even, so the result is in %keys.
func.func @kernel(%keys: !keys, %scratch: !keys, %counts: !counts)
    attributes {no_inline, passthrough = ["noinline"]} {
  %zero = arith.constant 0 : i32
  %digit_bits = arith.constant 8 : i32
  %key_bits = arith.constant 32 : i32
  scf.for %shift = %zero to %key_bits step %digit_bits
      iter_args(%from = %keys, %to = %scratch) -> (!keys, !keys) : i32 {
    func.call @sort_by_digit(%from, %to, %counts, %shift)
        : (!keys, !keys, !counts, i32) -> ()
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
  %block_size = arith.constant 16384 : index
  %all_but_one = arith.constant 16383 : index
  %n = call @read_size() : () -> index
  %rounded_up = arith.addi %n, %all_but_one : index
  %blocks = arith.divui %rounded_up, %block_size : index
  %keys = memref.alloc(%n) {alignment = 64} : !keys
  %scratch = memref.alloc(%n) {alignment = 64} : !keys
  %counts = memref.alloc(%blocks) {alignment = 64} : !counts

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    func.call @shuffle(%keys, %scratch) : (!keys, !keys) -> ()
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%keys, %scratch, %counts) : (!keys, !keys, !counts) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %checksum = func.call @checksum_integers(%keys) : (!keys) -> i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
