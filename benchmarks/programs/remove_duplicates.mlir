// Finds the distinct keys among random ones: all are inserted at once in a hash
// table of twice as many slots, whose full slots are then packed. Input: the
// number of keys, which is also their bound.

// An empty slot holds -1, which is less than any key.
!keys = memref<?xi32>
!per_block = memref<?xindex>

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

func.func private @block_range(%table: !keys, %block: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %block_size = arith.constant 2048 : index
  %slots = memref.dim %table, %c0 : !keys
  %begin = arith.muli %block, %block_size : index
  %full_end = arith.addi %begin, %block_size : index
  %end = arith.minsi %full_end, %slots : index
  return %begin, %end : index, index
}

// Copies the full slots to the front of %distinct, in order, and counts them.
// The prefix sum is over blocks of 2048 slots, for every contender.
func.func private @pack(%table: !keys, %starts: !per_block, %distinct: !keys)
    -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %empty = arith.constant -1 : i32
  %blocks = memref.dim %starts, %c0 : !per_block

  scf.parallel (%block) = (%c0) to (%blocks) step (%c1) {
    %begin, %end = func.call @block_range(%table, %block)
        : (!keys, index) -> (index, index)
    %full = scf.parallel (%slot) = (%begin) to (%end) step (%c1)
        init (%zero) -> i32 {
      %key = memref.load %table[%slot] : !keys
      %is_full = arith.cmpi ne, %key, %empty : i32
      %one_if_full = arith.extui %is_full : i1 to i32
      scf.reduce(%one_if_full : i32) {
      ^bb0(%left: i32, %right: i32):
        %both = arith.addi %left, %right : i32
        scf.reduce.return %both : i32
      }
    }
    %count = arith.index_cast %full : i32 to index
    memref.store %count, %starts[%block] : !per_block
  }

  %total = scf.for %block = %c0 to %blocks step %c1
      iter_args(%before = %c0) -> index {
    %count = memref.load %starts[%block] : !per_block
    memref.store %before, %starts[%block] : !per_block
    %through = arith.addi %before, %count : index
    scf.yield %through : index
  }

  scf.parallel (%block) = (%c0) to (%blocks) step (%c1) {
    %begin, %end = func.call @block_range(%table, %block)
        : (!keys, index) -> (index, index)
    %start = memref.load %starts[%block] : !per_block
    scf.for %slot = %begin to %end step %c1
        iter_args(%place = %start) -> index {
      %key = memref.load %table[%slot] : !keys
      %is_full = arith.cmpi ne, %key, %empty : i32
      %next_place = scf.if %is_full -> index {
        memref.store %key, %distinct[%place] : !keys
        %above = arith.addi %place, %c1 : index
        scf.yield %above : index
      } else {
        scf.yield %place : index
      }
      scf.yield %next_place : index
    }
  }
  return %total : index
}

func.func @kernel(%keys: !keys, %table: !keys, %starts: !per_block,
                  %distinct: !keys) -> index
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
  %count = call @pack(%table, %starts, %distinct)
      : (!keys, !per_block, !keys) -> index
  return %count : index
}

func.func private @wipe(%keys: !keys) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %n = memref.dim %keys, %c0 : !keys
  scf.for %i = %c0 to %n step %c1 {
    memref.store %zero, %keys[%i] : !keys
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %block_size = arith.constant 2048 : index
  %all_but_one = arith.constant 2047 : index
  %n = call @read_size() : () -> index
  %slots = arith.addi %n, %n : index
  %rounded_up = arith.addi %slots, %all_but_one : index
  %blocks = arith.divui %rounded_up, %block_size : index
  %keys = memref.alloc(%n) {alignment = 64} : !keys
  %table = memref.alloc(%slots) {alignment = 64} : !keys
  %starts = memref.alloc(%blocks) {alignment = 64} : !per_block
  %distinct = memref.alloc(%n) {alignment = 64} : !keys
  scf.for %i = %c0 to %n step %c1 {
    %number = func.call @random_below(%i, %n) : (index, index) -> index
    %key = arith.index_cast %number : index to i32
    memref.store %key, %keys[%i] : !keys
  }

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    func.call @wipe(%table) : (!keys) -> ()
    func.call @wipe(%distinct) : (!keys) -> ()
    %start = func.call @nanoseconds() : () -> i64
    %count = func.call @kernel(%keys, %table, %starts, %distinct)
        : (!keys, !keys, !per_block, !keys) -> index
    %stop = func.call @nanoseconds() : () -> i64
    %of_keys = func.call @checksum_integers(%distinct) : (!keys) -> i64
    %of_count = arith.index_cast %count : index to i64
    %checksum = arith.addi %of_keys, %of_count : i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
