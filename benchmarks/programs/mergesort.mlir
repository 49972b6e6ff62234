// Sorts random keys. The two halves, the merge and the copy back are each
// parallel, down to single keys. Input: the number of keys.
//
// One of the keys_*.mlir files gives their distribution, by defining @key(i).

!keys = memref<?xi32>

func.func private @sort(%keys: !keys, %scratch: !keys, %begin: index,
                        %end: index) {
  %c1 = arith.constant 1 : index
  %length = arith.subi %end, %begin : index
  %has_several = arith.cmpi sgt, %length, %c1 : index
  scf.if %has_several {
    %middle = func.call @halfway(%begin, %end) : (index, index) -> index
    tpal.par {
      func.call @sort(%keys, %scratch, %begin, %middle)
          : (!keys, !keys, index, index) -> ()
      tpal.yield
    }, {
      func.call @sort(%keys, %scratch, %middle, %end)
          : (!keys, !keys, index, index) -> ()
      tpal.yield
    }
    func.call @merge(%keys, %begin, %middle, %middle, %end, %scratch, %begin)
        : (!keys, index, index, index, index, !keys, index) -> ()
    scf.parallel (%i) = (%begin) to (%end) step (%c1) {
      %key = memref.load %scratch[%i] : !keys
      memref.store %key, %keys[%i] : !keys
    }
  }
  return
}

// Merges two sorted ranges of %from into %to, starting at %at. The middle key
// of the longer range splits the shorter one, which fixes that key's place and
// leaves two independent merges.
func.func private @merge(%from: !keys, %a_begin: index, %a_end: index,
                         %b_begin: index, %b_end: index, %to: !keys,
                         %at: index) {
  %c1 = arith.constant 1 : index
  %a_length = arith.subi %a_end, %a_begin : index
  %b_length = arith.subi %b_end, %b_begin : index
  %swap = arith.cmpi slt, %a_length, %b_length : index
  %long_begin = arith.select %swap, %b_begin, %a_begin : index
  %long_end = arith.select %swap, %b_end, %a_end : index
  %short_begin = arith.select %swap, %a_begin, %b_begin : index
  %short_end = arith.select %swap, %a_end, %b_end : index
  %has_keys = arith.cmpi ne, %long_begin, %long_end : index
  scf.if %has_keys {
    %middle = func.call @halfway(%long_begin, %long_end)
        : (index, index) -> index
    %pivot = memref.load %from[%middle] : !keys
    %split = func.call @lower_bound(%from, %short_begin, %short_end, %pivot)
        : (!keys, index, index, i32) -> index
    %long_below = arith.subi %middle, %long_begin : index
    %short_below = arith.subi %split, %short_begin : index
    %below = arith.addi %long_below, %short_below : index
    %place = arith.addi %at, %below : index
    memref.store %pivot, %to[%place] : !keys
    tpal.par {
      func.call @merge(%from, %long_begin, %middle, %short_begin, %split, %to,
                       %at)
          : (!keys, index, index, index, index, !keys, index) -> ()
      tpal.yield
    }, {
      %above = arith.addi %middle, %c1 : index
      %next_place = arith.addi %place, %c1 : index
      func.call @merge(%from, %above, %long_end, %split, %short_end, %to,
                       %next_place)
          : (!keys, index, index, index, index, !keys, index) -> ()
      tpal.yield
    }
  }
  return
}

// The first position in a sorted range whose key is not below %key, or its end.
func.func private @lower_bound(%keys: !keys, %begin: index, %end: index,
                               %key: i32) -> index {
  %c1 = arith.constant 1 : index
  %found:2 = scf.while (%low = %begin, %high = %end)
      : (index, index) -> (index, index) {
    %is_open = arith.cmpi slt, %low, %high : index
    scf.condition(%is_open) %low, %high : index, index
  } do {
  ^bb0(%low: index, %high: index):
    %middle = func.call @halfway(%low, %high) : (index, index) -> index
    %above = arith.addi %middle, %c1 : index
    %probe = memref.load %keys[%middle] : !keys
    %is_below = arith.cmpi slt, %probe, %key : i32
    %next_low = arith.select %is_below, %above, %low : index
    %next_high = arith.select %is_below, %high, %middle : index
    scf.yield %next_low, %next_high : index, index
  }
  return %found#0 : index
}

func.func private @halfway(%begin: index, %end: index) -> index {
  %c1 = arith.constant 1 : index
  %twice = arith.addi %begin, %end : index
  %middle = arith.shrsi %twice, %c1 : index
  return %middle : index
}

func.func @kernel(%keys: !keys, %scratch: !keys)
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %n = memref.dim %keys, %c0 : !keys
  call @sort(%keys, %scratch, %c0, %n) : (!keys, !keys, index, index) -> ()
  return
}

// Draws the keys, and wipes what the last run left in %scratch.
func.func private @shuffle(%keys: !keys, %scratch: !keys) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %unwritten = arith.constant -1 : i32
  %n = memref.dim %keys, %c0 : !keys
  scf.for %i = %c0 to %n step %c1 {
    %number = func.call @key(%i) : (index) -> index
    %key = arith.index_cast %number : index to i32
    memref.store %key, %keys[%i] : !keys
    memref.store %unwritten, %scratch[%i] : !keys
  }
  return
}

func.func @main() {
  %n = call @read_size() : () -> index
  %keys = memref.alloc(%n) : !keys
  %scratch = memref.alloc(%n) : !keys
  call @shuffle(%keys, %scratch) : (!keys, !keys) -> ()

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%keys, %scratch) : (!keys, !keys) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %checksum = func.call @checksum_integers(%keys) : (!keys) -> i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    func.call @shuffle(%keys, %scratch) : (!keys, !keys) -> ()
    scf.yield
  }
  return
}
