// The 0/1 knapsack problem, by branch and bound. Input: the number of items.
//
// All branches share the best value so far, so the work depends on the
// schedule, though the answer does not. The items are chosen to keep that
// effect small: the best packing turns up early, and nearly all the work goes
// into showing that no other beats it. That needs the first branch to go first.

!items = memref<?xi64>

// Returns the most that a sack can be worth which holds %value, has %room left,
// and may add the items from %item on; or 0 if that is less than %best.
func.func private @pack(%weights: !items, %values: !items, %best: !llvm.ptr,
                        %item: index, %room: i64, %value: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %is_overfull = arith.cmpi slt, %room, %zero : i64
  %most = scf.if %is_overfull -> i64 {
    scf.yield %zero : i64
  } else {
    %count = memref.dim %weights, %c0 : !items
    %is_packed = arith.cmpi eq, %item, %count : index
    %to_beat = llvm.load %best atomic monotonic {alignment = 8}
        : !llvm.ptr -> i64
    %most_that_fits = scf.if %is_packed -> i64 {
      %is_record = arith.cmpi sgt, %value, %to_beat : i64
      scf.if %is_record {
        %old = llvm.atomicrmw max %best, %value monotonic : !llvm.ptr, i64
      }
      scf.yield %value : i64
    } else {
      // No later item is worth more for its weight, so the room can add at most
      // room * price / weight. Both sides are multiplied by the weight.
      %weight = memref.load %weights[%item] : !items
      %price = memref.load %values[%item] : !items
      %deficit = arith.subi %to_beat, %value : i64
      %possible = arith.muli %room, %price : i64
      %needed = arith.muli %deficit, %weight : i64
      %is_promising = arith.cmpi sge, %possible, %needed : i64
      %found = scf.if %is_promising -> i64 {
        %next = arith.addi %item, %c1 : index
        %with, %without = tpal.par -> (i64, i64) {
          %less = arith.subi %room, %weight : i64
          %more = arith.addi %value, %price : i64
          %x = func.call @pack(%weights, %values, %best, %next, %less, %more)
              : (!items, !items, !llvm.ptr, index, i64, i64) -> i64
          tpal.yield %x : i64
        }, {
          %y = func.call @pack(%weights, %values, %best, %next, %room, %value)
              : (!items, !items, !llvm.ptr, index, i64, i64) -> i64
          tpal.yield %y : i64
        }
        %better = arith.maxsi %with, %without : i64
        scf.yield %better : i64
      } else {
        scf.yield %zero : i64
      }
      scf.yield %found : i64
    }
    scf.yield %most_that_fits : i64
  }
  return %most : i64
}

func.func @kernel(%weights: !items, %values: !items, %capacity: i64,
                  %result: memref<i64>)
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %best = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.store %zero, %best : i64, !llvm.ptr
  %most = call @pack(%weights, %values, %best, %c0, %capacity, %zero)
      : (!items, !items, !llvm.ptr, index, i64, i64) -> i64
  memref.store %most, %result[] : memref<i64>
  return
}

// Item i weighs 1000 + 20 i and up to 19 more, and is worth its weight and 100.
// So value per weight falls from item to item. Returns their total weight.
func.func private @make_items(%weights: !items, %values: !items) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %spacing = arith.constant 20 : index
  %lightest = arith.constant 1000 : index
  %zero = arith.constant 0 : i64
  %premium = arith.constant 100 : i64
  %n = memref.dim %weights, %c0 : !items
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> i64 {
    %rise = arith.muli %i, %spacing : index
    %least = arith.addi %lightest, %rise : index
    %extra = func.call @random_below(%i, %spacing) : (index, index) -> index
    %size = arith.addi %least, %extra : index
    %weight = arith.index_cast %size : index to i64
    %value = arith.addi %weight, %premium : i64
    memref.store %weight, %weights[%i] : !items
    memref.store %value, %values[%i] : !items
    %next = arith.addi %sum, %weight : i64
    scf.yield %next : i64
  }
  return %total : i64
}

func.func @main() {
  %two = arith.constant 2 : i64
  %n = call @read_size() : () -> index
  %weights = memref.alloc(%n) : !items
  %values = memref.alloc(%n) : !items
  %total = call @make_items(%weights, %values) : (!items, !items) -> i64
  %capacity = arith.divui %total, %two : i64
  %result = memref.alloc() : memref<i64>

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%weights, %values, %capacity, %result)
        : (!items, !items, i64, memref<i64>) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %answer = memref.load %result[] : memref<i64>
    func.call @report_run(%start, %stop, %answer) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
