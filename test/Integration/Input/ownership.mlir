// RUN: %run_everywhere %s

// Tensors that pass through calls, recursion, loops and branches, beside memrefs
// that the program allocates, returns and frees itself.

!matrix = tensor<?x?xf64>

// Small pseudo-random integers, so that sums of floats are exact.
func.func private @make(%rows: index, %columns: index) -> !matrix {
  %t = tensor.generate %rows, %columns {
  ^bb0(%i: index, %j: index):
    %k = affine.apply affine_map<(i, j) -> ((i * 7919 + j * 104729) mod 1009 mod 23 - 11)>(%i, %j)
    %n = arith.index_cast %k : index to i64
    %x = arith.sitofp %n : i64 to f64
    tensor.yield %x : f64
  } : !matrix
  return %t : !matrix
}

// Prints a sum in which each position has its own weight.
func.func private @check(%t: !matrix) {
  %zero = arith.constant dense<0> : tensor<i64>
  %sum = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>],
      iterator_types = ["reduction", "reduction"]}
      ins(%t : !matrix) outs(%zero : tensor<i64>) {
  ^bb0(%x: f64, %acc: i64):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = affine.apply affine_map<(i, j) -> (i * 31 + j * 17 + 1)>(%i, %j)
    %weight = arith.index_cast %k : index to i64
    %n = arith.fptosi %x : f64 to i64
    %term = arith.muli %n, %weight : i64
    %next = arith.addi %acc, %term : i64
    linalg.yield %next : i64
  } -> tensor<i64>
  %result = tensor.extract %sum[] : tensor<i64>
  vector.print %result : i64
  return
}

func.func private @double(%t: !matrix) -> !matrix {
  %sum = linalg.add ins(%t, %t : !matrix, !matrix) outs(%t : !matrix) -> !matrix
  return %sum : !matrix
}

func.func private @power(%t: !matrix, %n: index) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %done = arith.cmpi eq, %n, %c0 : index
  cf.cond_br %done, ^base, ^step
^base:
  return %t : !matrix
^step:
  %m = arith.subi %n, %c1 : index
  %inner = call @power(%t, %m) : (!matrix, index) -> !matrix
  %sum = arith.addf %inner, %t : !matrix
  return %sum : !matrix
}

func.func private @twins(%t: !matrix) -> (!matrix, !matrix) {
  %negated = arith.negf %t : !matrix
  return %negated, %negated : !matrix, !matrix
}

// A loop of branches, which swaps two tensors.
func.func private @fibonacci(%t: !matrix, %n: index) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cf.br ^head(%c0, %t, %t : index, !matrix, !matrix)
^head(%i: index, %a: !matrix, %b: !matrix):
  %more = arith.cmpi ult, %i, %n : index
  cf.cond_br %more, ^body, ^exit
^body:
  %sum = arith.addf %a, %b : !matrix
  %next = arith.addi %i, %c1 : index
  cf.br ^head(%next, %b, %sum : index, !matrix, !matrix)
^exit:
  return %b : !matrix
}

// The caller frees the first result; the second is a view of the argument.
func.func private @export(%t: !matrix, %own: memref<?xf64>) -> (memref<?x?xf64>, memref<4xf64, strided<[1], offset: 2>>) {
  %squares = arith.mulf %t, %t : !matrix
  %buffer = bufferization.to_buffer %squares : !matrix to memref<?x?xf64>
  %view = memref.subview %own[2] [4] [1] : memref<?xf64> to memref<4xf64, strided<[1], offset: 2>>
  return %buffer, %view : memref<?x?xf64>, memref<4xf64, strided<[1], offset: 2>>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c8 = arith.constant 8 : index
  %c300 = arith.constant 300 : index
  %c400 = arith.constant 400 : index
  %own = memref.alloc(%c8) : memref<?xf64>
  %a = call @make(%c300, %c400) : (index, index) -> !matrix
  %b = scf.for %i = %c0 to %c4 step %c1 iter_args(%t = %a) -> !matrix {
    %bit = arith.andi %i, %c1 : index
    %odd = arith.cmpi ne, %bit, %c0 : index
    %next = scf.if %odd -> !matrix {
      %doubled = func.call @double(%t) : (!matrix) -> !matrix
      scf.yield %doubled : !matrix
    } else {
      %multiple = func.call @power(%t, %i) : (!matrix, index) -> !matrix
      scf.yield %multiple : !matrix
    }
    scf.yield %next : !matrix
  }
  call @check(%a) : (!matrix) -> ()
  call @check(%b) : (!matrix) -> ()
  bufferization.dealloc_tensor %b : !matrix

  %left, %right = call @twins(%a) : (!matrix) -> (!matrix, !matrix)
  call @check(%left) : (!matrix) -> ()
  %grown = call @fibonacci(%right, %c5) : (!matrix, index) -> !matrix
  call @check(%grown) : (!matrix) -> ()

  %buffer, %view = call @export(%grown, %own) : (!matrix, memref<?xf64>) -> (memref<?x?xf64>, memref<4xf64, strided<[1], offset: 2>>)
  %x = memref.load %buffer[%c0, %c0] : memref<?x?xf64>
  memref.store %x, %view[%c1] : memref<4xf64, strided<[1], offset: 2>>
  %y = memref.load %own[%c3] : memref<?xf64>
  vector.print %y : f64
  memref.dealloc %buffer : memref<?x?xf64>
  memref.dealloc %own : memref<?xf64>
  return
}

// CHECK:      -27048005
// CHECK-NEXT: -324576060
// CHECK-NEXT: 27048005
// CHECK-NEXT: 351624065
// CHECK-NEXT: 20449
