// The kernels that Host.h declares.

// Folds affine maps, which do not commute, over a hash that keeps many values
// in registers. A redirect that disturbed any of them would change the result.
func.func @checksum(%n: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %multiplier = arith.constant 2654435761 : i32
  %shift = arith.constant 15 : i32
  %identity = arith.constant dense<[1, 0]> : vector<2xi32>
  %map = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%identity) -> vector<2xi32> {
    %x = arith.index_cast %i : index to i32
    %product = arith.muli %x, %multiplier : i32
    %high = arith.shrui %product, %shift : i32
    %offset = arith.xori %product, %high : i32
    %factor = arith.ori %high, %one : i32
    %own = vector.from_elements %factor, %offset : vector<2xi32>
    scf.reduce(%own : vector<2xi32>) {
    ^bb0(%first: vector<2xi32>, %second: vector<2xi32>):
      %zero = arith.constant 0 : i32
      %a = vector.extract %second[0] : i32 from vector<2xi32>
      %b = vector.extract %second[1] : i32 from vector<2xi32>
      %scale = vector.broadcast %a : i32 to vector<2xi32>
      %move = vector.from_elements %zero, %b : vector<2xi32>
      %scaled = arith.muli %first, %scale : vector<2xi32>
      %both = arith.addi %scaled, %move : vector<2xi32>
      scf.reduce.return %both : vector<2xi32>
    }
  }
  %packed = vector.bitcast %map : vector<2xi32> to vector<1xi64>
  %result = vector.extract %packed[0] : i64 from vector<1xi64>
  return %result : i64
}

// Iteration 0 spins until the other two have run, in a loop whose point can be
// a nop. A beat on entry gives away iteration 2 alone. So this ends only if a
// beat reaches the spinning loop, and another thread takes the task.
func.func @meet() -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %three = arith.constant 3 : i64
  %started = memref.alloca() : memref<i64>
  memref.store %zero, %started[] : memref<i64>
  scf.parallel (%i) = (%c0) to (%c3) step (%c1) {
    memref.atomic_rmw addi %one, %started[] : (i64, memref<i64>) -> i64
    %is_first = arith.cmpi eq, %i, %c0 : index
    scf.while : () -> () {
      %count = memref.atomic_rmw addi %zero, %started[] : (i64, memref<i64>) -> i64
      %some_missing = arith.cmpi ne, %count, %three : i64
      %wait = arith.andi %is_first, %some_missing : i1
      scf.condition(%wait)
    } do {
      scf.yield
    }
  }
  %total = memref.load %started[] : memref<i64>
  return %total : i64
}

// Sums what the host's function returns, and fails if that is ever negative.
func.func @sumOver(%n: index, %callback: (index) -> i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero) -> i64 {
    %value = func.call_indirect %callback(%i) : (index) -> i64
    %fine = arith.cmpi sge, %value, %zero : i64
    cf.assert %fine, "a negative value"
    scf.reduce(%value : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %both = arith.addi %lhs, %rhs : i64
      scf.reduce.return %both : i64
    }
  }
  return %sum : i64
}
