// What the programs of a module share. The external functions are in foreign.c.

func.func private @foreign_mix(i64) -> i64
func.func private @foreign_compose(i64, i64, i64) -> i64
func.func private @foreign_apply((i64, i64) -> i64, i64, i64) -> i64
func.func private @foreign_require(i64)
func.func private @oracle_note(i1, i64)
func.func private @oracle_report(i64, i64)

memref.global constant @table : memref<8xi64> = dense<[2, 3, 5, 7, 11, 13, 17, 19]>

func.func private @fill(%buffer: memref<?xi64>, %bits: i64) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %buffer, %c0 : memref<?xi64>
  scf.parallel (%i) = (%c0) to (%size) step (%c1) {
    %number = arith.index_cast %i : index to i64
    %value = arith.xori %bits, %number : i64
    memref.store %value, %buffer[%i] : memref<?xi64>
  }
  return
}

func.func private @digest(%buffer: memref<?xi64>) -> i64 attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %factor = arith.constant 1000003 : i64
  %size = memref.dim %buffer, %c0 : memref<?xi64>
  %digest = scf.for %i = %c0 to %size step %c1 iter_args(%so_far = %factor) -> i64 {
    %value = memref.load %buffer[%i] : memref<?xi64>
    %scaled = arith.muli %so_far, %factor : i64
    %next = arith.addi %scaled, %value : i64
    scf.yield %next : i64
  }
  return %digest : i64
}

func.func private @compose(%zero: i64, %lhs: i64, %rhs: i64) -> i64 {
  %low = arith.constant 0xFFFFFFFF : i64
  %high = arith.constant 0xFFFFFFFF00000000 : i64
  %product = arith.muli %lhs, %rhs : i64
  %slope = arith.andi %product, %low : i64
  %factor = arith.andi %lhs, %low : i64
  %inner = arith.andi %rhs, %high : i64
  %outer = arith.andi %lhs, %high : i64
  %scaled = arith.muli %factor, %inner : i64
  %offset = arith.addi %scaled, %outer : i64
  %result = arith.ori %offset, %slope : i64
  return %result : i64
}

// A combiner that beats, so that a join may be interrupted by a promotion.
func.func private @compose_in_parallel(%zero: i64, %lhs: i64, %rhs: i64) -> i64
    attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %two = arith.constant 2 : i64
  %identity = arith.constant 1 : i64
  %count = arith.xori %zero, %two : i64
  %end = arith.index_cast %count : i64 to index
  %result = scf.parallel (%i) = (%c0) to (%end) step (%c1) init (%identity) -> i64 {
    %is_first = arith.cmpi eq, %i, %c0 : index
    %side = arith.select %is_first, %lhs, %rhs : i64
    scf.reduce(%side : i64) {
    ^bb0(%a: i64, %b: i64):
      %both = func.call @compose(%zero, %a, %b) : (i64, i64, i64) -> i64
      scf.reduce.return %both : i64
    }
  }
  return %result : i64
}
