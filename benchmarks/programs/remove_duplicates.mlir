// Finds the distinct keys among random ones: all are inserted at once in a hash
// table of twice as many slots, whose full slots are then packed. Input: the
// number of keys, which is also their bound.

// An empty slot holds -1, which is less than any key.
!keys = memref<?xi32>

// Linear probing in which the greater key keeps a slot and the lesser moves on.
// So the table ends up the same in whatever order the keys arrive.
func.func private @insert(%table: !keys, %new_key: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %empty = arith.constant -1 : i32
  %slots = memref.dim %table, %c0 : !keys
  %number = arith.index_cast %new_key : i32 to index
  %home = call @random_below(%number, %slots) : (index, index) -> index
  scf.while (%slot = %home, %key = %new_key) : (index, i32) -> (index, i32) {
    %found = memref.atomic_rmw maxs %key, %table[%slot] : (i32, !keys) -> i32
    %was_full = arith.cmpi ne, %found, %empty : i32
    %differs = arith.cmpi ne, %found, %key : i32
    %collides = arith.andi %was_full, %differs : i1
    %lesser = arith.minsi %found, %key : i32
    scf.condition(%collides) %slot, %lesser : index, i32
  } do {
  ^bb0(%slot: index, %key: i32):
    %above = arith.addi %slot, %c1 : index
    %wraps = arith.cmpi eq, %above, %slots : index
    %next_slot = arith.select %wraps, %c0, %above : index
    scf.yield %next_slot, %key : index, i32
  }
  return
}

// Copies the full slots to the front of %distinct, in order, and counts them.
func.func private @pack(%table: !keys, %distinct: !keys) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %empty = arith.constant -1 : i32
  %slots = memref.dim %table, %c0 : !keys
  %length = memref.alloca() : memref<index>
  memref.store %c0, %length[] : memref<index>
  scf.parallel (%slot) = (%c0) to (%slots) step (%c1) {
    %key = memref.load %table[%slot] : !keys
    %is_full = arith.cmpi ne, %key, %empty : i32
    scf.if %is_full {
      tpal.append %key to %distinct at %length[] : !keys at memref<index>
    }
  }
  %count = memref.load %length[] : memref<index>
  return %count : index
}

func.func @kernel(%keys: !keys, %table: !keys, %distinct: !keys) -> index
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %empty = arith.constant -1 : i32
  %n = memref.dim %keys, %c0 : !keys
  %slots = memref.dim %table, %c0 : !keys
  scf.parallel (%slot) = (%c0) to (%slots) step (%c1) {
    memref.store %empty, %table[%slot] : !keys
  }
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %key = memref.load %keys[%i] : !keys
    func.call @insert(%table, %key) : (!keys, i32) -> ()
  }
  %count = call @pack(%table, %distinct) : (!keys, !keys) -> index
  return %count : index
}

func.func @main() {
  %zero = arith.constant 0 : i32
  %n = call @read_size() : () -> index
  %slots = arith.addi %n, %n : index
  %keys = call @random_integers(%n, %n) : (index, index) -> !keys
  %table = memref.alloc(%slots) {alignment = 64} : !keys
  %distinct = memref.alloc(%n) {alignment = 64} : !keys
  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    func.call @fill_integers(%table, %zero) : (!keys, i32) -> ()
    func.call @fill_integers(%distinct, %zero) : (!keys, i32) -> ()
    %start = func.call @nanoseconds() : () -> i64
    %count = func.call @kernel(%keys, %table, %distinct)
        : (!keys, !keys, !keys) -> index
    %stop = func.call @nanoseconds() : () -> i64
    %of_keys = func.call @checksum_integers(%distinct) : (!keys) -> i64
    %of_count = arith.index_cast %count : index to i64
    %checksum = arith.addi %of_keys, %of_count : i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
