// Unbalanced Tree Search: counts the nodes of a binomial tree. The root has b
// children, and any other node has m with probability q, or else none. A node's
// state is a SHA-1 digest, which decides that and gives its children's states,
// so the size of a subtree is unknown until it has been searched.
//
// Input: b, q in millionths, m and a seed. The tree T3 is "2000 124875 8 42",
// and T3L is "2000 200014 5 7".

!digest = memref<5xi32>
!window = memref<16xi32>

// The nodes in the subtree of one with this state and this many children.
func.func private @count_nodes(%state: !digest, %children: index,
                               %threshold: i64, %m: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %itself = arith.constant 1 : i64
  %nodes = scf.parallel (%i) = (%c0) to (%children) step (%c1)
      init (%itself) -> i64 {
    %child = memref.alloca() : !digest
    %number = arith.index_cast %i : index to i32
    func.call @sha1(%state, %true, %number, %child)
        : (!digest, i1, i32, !digest) -> ()
    %grandchildren = func.call @count_children(%child, %threshold, %m)
        : (!digest, i64, index) -> index
    %subtree = func.call @count_nodes(%child, %grandchildren, %threshold, %m)
        : (!digest, index, i64, index) -> i64
    scf.reduce(%subtree : i64) {
    ^bb0(%left: i64, %right: i64):
      %both = arith.addi %left, %right : i64
      scf.reduce.return %both : i64
    }
  }
  return %nodes : i64
}

// A node has children if the last 31 bits of its state are below q * 2^31.
func.func private @count_children(%state: !digest, %threshold: i64, %m: index)
    -> index {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %mask = arith.constant 0x7FFFFFFF : i32
  %word = memref.load %state[%c4] : !digest
  %bits = arith.andi %word, %mask : i32
  %draw = arith.extui %bits : i32 to i64
  %is_parent = arith.cmpi slt, %draw, %threshold : i64
  %children = arith.select %is_parent, %m, %c0 : index
  return %children : index
}

// The SHA-1 digest of the five big-endian words of %head, followed by %tail if
// %has_tail. Such a message fits in one block.
func.func private @sha1(%head: !digest, %has_tail: i1, %tail: i32,
                        %digest: !digest) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c80 = arith.constant 80 : index
  %five = arith.constant 5 : i32
  %thirty = arith.constant 30 : i32
  %h0 = arith.constant 0x67452301 : i32
  %h1 = arith.constant 0xEFCDAB89 : i32
  %h2 = arith.constant 0x98BADCFE : i32
  %h3 = arith.constant 0x10325476 : i32
  %h4 = arith.constant 0xC3D2E1F0 : i32
  %window = memref.alloca() : !window
  call @pad(%head, %has_tail, %tail, %window)
      : (!digest, i1, i32, !window) -> ()

  // Unrolling turns every test of %t and every index into a constant.
  %last:5 = scf.for %t = %c0 to %c80 step %c1
      iter_args(%a = %h0, %b = %h1, %c = %h2, %d = %h3, %e = %h4)
      -> (i32, i32, i32, i32, i32) {
    %word = func.call @schedule(%window, %t) : (!window, index) -> i32
    %mixed = func.call @mix(%t, %b, %c, %d) : (index, i32, i32, i32) -> i32
    %turned_a = func.call @rotate_left(%a, %five) : (i32, i32) -> i32
    %turned_b = func.call @rotate_left(%b, %thirty) : (i32, i32) -> i32
    %with_word = arith.addi %e, %word : i32
    %with_mixed = arith.addi %with_word, %mixed : i32
    %next = arith.addi %with_mixed, %turned_a : i32
    scf.yield %next, %a, %turned_b, %c, %d : i32, i32, i32, i32, i32
  } {loop_annotation = #llvm.loop_annotation<unroll = <full = true>>}

  %word0 = arith.addi %h0, %last#0 : i32
  %word1 = arith.addi %h1, %last#1 : i32
  %word2 = arith.addi %h2, %last#2 : i32
  %word3 = arith.addi %h3, %last#3 : i32
  %word4 = arith.addi %h4, %last#4 : i32
  memref.store %word0, %digest[%c0] : !digest
  memref.store %word1, %digest[%c1] : !digest
  memref.store %word2, %digest[%c2] : !digest
  memref.store %word3, %digest[%c3] : !digest
  memref.store %word4, %digest[%c4] : !digest
  return
}

// The block is the message, a one bit, zeros, and the message's length in bits.
func.func private @pad(%head: !digest, %has_tail: i1, %tail: i32,
                       %block: !window) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %c15 = arith.constant 15 : index
  %zero = arith.constant 0 : i32
  %end_mark = arith.constant 0x80000000 : i32
  %five_words = arith.constant 160 : i32
  %six_words = arith.constant 192 : i32
  scf.for %i = %c0 to %c5 step %c1 {
    %word = memref.load %head[%i] : !digest
    memref.store %word, %block[%i] : !window
  }
  %word5 = arith.select %has_tail, %tail, %end_mark : i32
  %word6 = arith.select %has_tail, %end_mark, %zero : i32
  %length = arith.select %has_tail, %six_words, %five_words : i32
  memref.store %word5, %block[%c5] : !window
  memref.store %word6, %block[%c6] : !window
  scf.for %i = %c7 to %c15 step %c1 {
    memref.store %zero, %block[%i] : !window
  }
  memref.store %length, %block[%c15] : !window
  return
}

// Word %t of the message schedule. %window holds the latest sixteen.
func.func private @schedule(%window: !window, %t: index) -> i32 {
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %c14 = arith.constant 14 : index
  %c16 = arith.constant 16 : index
  %one = arith.constant 1 : i32
  %slot = arith.remui %t, %c16 : index
  %is_derived = arith.cmpi uge, %t, %c16 : index
  scf.if %is_derived {
    %w3 = func.call @earlier(%window, %t, %c3) : (!window, index, index) -> i32
    %w8 = func.call @earlier(%window, %t, %c8) : (!window, index, index) -> i32
    %w14 = func.call @earlier(%window, %t, %c14)
        : (!window, index, index) -> i32
    %w16 = memref.load %window[%slot] : !window
    %two_words = arith.xori %w3, %w8 : i32
    %three_words = arith.xori %two_words, %w14 : i32
    %four_words = arith.xori %three_words, %w16 : i32
    %derived = func.call @rotate_left(%four_words, %one) : (i32, i32) -> i32
    memref.store %derived, %window[%slot] : !window
  }
  %word = memref.load %window[%slot] : !window
  return %word : i32
}

func.func private @earlier(%window: !window, %t: index, %age: index) -> i32 {
  %c16 = arith.constant 16 : index
  %then = arith.subi %t, %age : index
  %slot = arith.remui %then, %c16 : index
  %word = memref.load %window[%slot] : !window
  return %word : i32
}

// Round %t's function of b, c and d, plus its constant. Both change every
// twenty rounds.
func.func private @mix(%t: index, %b: i32, %c: i32, %d: i32) -> i32 {
  %c20 = arith.constant 20 : index
  %c40 = arith.constant 40 : index
  %c60 = arith.constant 60 : index
  %k0 = arith.constant 0x5A827999 : i32
  %k1 = arith.constant 0x6ED9EBA1 : i32
  %k2 = arith.constant 0x8F1BBCDC : i32
  %k3 = arith.constant 0xCA62C1D6 : i32
  %c_xor_d = arith.xori %c, %d : i32
  %flips = arith.andi %b, %c_xor_d : i32
  %choice = arith.xori %d, %flips : i32
  %b_xor_c = arith.xori %b, %c : i32
  %parity = arith.xori %b_xor_c, %d : i32
  %agreed = arith.andi %b, %c : i32
  %tie_break = arith.andi %d, %b_xor_c : i32
  %majority = arith.ori %agreed, %tie_break : i32

  %first = arith.addi %choice, %k0 : i32
  %second = arith.addi %parity, %k1 : i32
  %third = arith.addi %majority, %k2 : i32
  %fourth = arith.addi %parity, %k3 : i32
  %before_20 = arith.cmpi ult, %t, %c20 : index
  %before_40 = arith.cmpi ult, %t, %c40 : index
  %before_60 = arith.cmpi ult, %t, %c60 : index
  %early = arith.select %before_20, %first, %second : i32
  %late = arith.select %before_60, %third, %fourth : i32
  %mixed = arith.select %before_40, %early, %late : i32
  return %mixed : i32
}

func.func private @rotate_left(%word: i32, %bits: i32) -> i32 {
  %width = arith.constant 32 : i32
  %rest = arith.subi %width, %bits : i32
  %high = arith.shli %word, %bits : i32
  %low = arith.shrui %word, %rest : i32
  %rotated = arith.ori %high, %low : i32
  return %rotated : i32
}

// The root's state is the digest of sixteen zero bytes and the seed.
func.func private @plant(%seed: i64, %root: !digest) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %false = arith.constant false
  %message = memref.alloca() : !digest
  scf.for %i = %c0 to %c4 step %c1 {
    memref.store %zero, %message[%i] : !digest
  }
  %word = arith.trunci %seed : i64 to i32
  memref.store %word, %message[%c4] : !digest
  call @sha1(%message, %false, %zero, %root) : (!digest, i1, i32, !digest) -> ()
  return
}

func.func @kernel(%root: !digest, %b: index, %threshold: i64, %m: index,
                  %result: memref<i64>)
    attributes {no_inline, passthrough = ["noinline"]} {
  %nodes = call @count_nodes(%root, %b, %threshold, %m)
      : (!digest, index, i64, index) -> i64
  memref.store %nodes, %result[] : memref<i64>
  return
}

func.func @main() {
  %range = arith.constant 0x80000000 : i64
  %million = arith.constant 1000000 : i64
  %b = call @read_size() : () -> index
  %millionths = call @read_number() : () -> i64
  %m = call @read_size() : () -> index
  %seed = call @read_number() : () -> i64
  %scaled = arith.muli %millionths, %range : i64
  %threshold = arith.ceildivui %scaled, %million : i64
  %root = memref.alloc() : !digest
  call @plant(%seed, %root) : (i64, !digest) -> ()
  %result = memref.alloc() : memref<i64>

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%root, %b, %threshold, %m, %result)
        : (!digest, index, i64, index, memref<i64>) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %answer = memref.load %result[] : memref<i64>
    func.call @report_run(%start, %stop, %answer) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
