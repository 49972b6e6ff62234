// Sums the values in a binary tree of random shape. Input: the number of nodes.
//
// A node is an index into three arrays, and a missing child is -1.

!links = memref<?xi32>
!values = memref<?xi64>

func.func private @sum(%left: !links, %right: !links, %values: !values,
                       %node: i32) -> i64 {
  %first_node = arith.constant 0 : i32
  %zero = arith.constant 0 : i64
  %is_missing = arith.cmpi slt, %node, %first_node : i32
  %total = scf.if %is_missing -> i64 {
    scf.yield %zero : i64
  } else {
    %i = arith.index_cast %node : i32 to index
    %value = memref.load %values[%i] : !values
    %on_left, %on_right = tpal.par -> (i64, i64) {
      %child = memref.load %left[%i] : !links
      %x = func.call @sum(%left, %right, %values, %child)
          : (!links, !links, !values, i32) -> i64
      tpal.yield %x : i64
    }, {
      %child = memref.load %right[%i] : !links
      %y = func.call @sum(%left, %right, %values, %child)
          : (!links, !links, !values, i32) -> i64
      tpal.yield %y : i64
    }
    %most = arith.addi %value, %on_left : i64
    %all = arith.addi %most, %on_right : i64
    scf.yield %all : i64
  }
  return %total : i64
}

func.func @kernel(%left: !links, %right: !links, %values: !values, %root: i32,
                  %result: memref<i64>)
    attributes {no_inline, passthrough = ["noinline"]} {
  %total = call @sum(%left, %right, %values, %root)
      : (!links, !links, !values, i32) -> i64
  memref.store %total, %result[] : memref<i64>
  return
}

// Makes a tree of the %count nodes from %root on, in preorder, and returns it.
// Each size of left subtree is as likely as another, as in a search tree of
// random keys. Node i holds i + 1.
func.func private @grow(%left: !links, %right: !links, %values: !values,
                        %root: index, %count: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %missing = arith.constant -1 : i32
  %is_empty = arith.cmpi eq, %count, %c0 : index
  %tree = scf.if %is_empty -> i32 {
    scf.yield %missing : i32
  } else {
    %below = arith.subi %count, %c1 : index
    %on_left = func.call @random_below(%root, %count) : (index, index) -> index
    %on_right = arith.subi %below, %on_left : index
    %left_root = arith.addi %root, %c1 : index
    %right_root = arith.addi %left_root, %on_left : index
    %x = func.call @grow(%left, %right, %values, %left_root, %on_left)
        : (!links, !links, !values, index, index) -> i32
    %y = func.call @grow(%left, %right, %values, %right_root, %on_right)
        : (!links, !links, !values, index, index) -> i32
    %value = arith.index_cast %left_root : index to i64
    memref.store %x, %left[%root] : !links
    memref.store %y, %right[%root] : !links
    memref.store %value, %values[%root] : !values
    %node = arith.index_cast %root : index to i32
    scf.yield %node : i32
  }
  return %tree : i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %n = call @read_size() : () -> index
  %left = memref.alloc(%n) : !links
  %right = memref.alloc(%n) : !links
  %values = memref.alloc(%n) : !values
  %root = call @grow(%left, %right, %values, %c0, %n)
      : (!links, !links, !values, index, index) -> i32
  %result = memref.alloc() : memref<i64>

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%left, %right, %values, %root, %result)
        : (!links, !links, !values, i32, memref<i64>) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %answer = memref.load %result[] : memref<i64>
    func.call @report_run(%start, %stop, %answer) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
