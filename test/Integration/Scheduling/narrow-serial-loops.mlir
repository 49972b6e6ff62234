// RUN: %run_everywhere %s

// Serial loops in a parallel body are cut into strips too. Their bounds here
// span more than half of their type, or lie above its signed range.

func.func @kernel(%low: i16, %high: i16, %from: i32, %to: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %k0 = arith.constant 0 : i64
  %k31 = arith.constant 31 : i64
  %k33 = arith.constant 33 : i64
  %three = arith.constant 3 : i16
  %seven = arith.constant 7 : i32
  %r = scf.parallel (%i) = (%c0) to (%c40) step (%c1) init (%k0) -> i64 {
    %seed = arith.index_cast %i : index to i64
    %signed = scf.for %j = %low to %high step %three iter_args(%h = %seed) -> i64 : i16 {
      %x = arith.extsi %j : i16 to i64
      %scaled = arith.muli %h, %k31 : i64
      %next = arith.addi %scaled, %x : i64
      scf.yield %next : i64
    }
    %unsigned = scf.for unsigned %j = %from to %to step %seven iter_args(%h = %signed) -> i64 : i32 {
      %x = arith.extui %j : i32 to i64
      %scaled = arith.muli %h, %k33 : i64
      %next = arith.addi %scaled, %x : i64
      scf.yield %next : i64
    }
    scf.reduce(%unsigned : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %both = arith.addi %lhs, %rhs : i64
      scf.reduce.return %both : i64
    }
  }
  vector.print %r : i64
  return
}

func.func @main() {
  %low = arith.constant -32768 : i16
  %high = arith.constant 32760 : i16
  %from = arith.constant 0x7FFF0000 : i32
  %to = arith.constant 0x80010000 : i32
  func.call @kernel(%low, %high, %from, %to) : (i16, i16, i32, i32) -> ()
  func.call @kernel(%high, %low, %to, %from) : (i16, i16, i32, i32) -> ()
  return
}

// CHECK:      -3012565701484667492
// CHECK-NEXT: 780
