// What front ends emit below the level of tensors.
// RUN: tpal-run %s | FileCheck %s

memref.global @square : memref<4xf32> = dense<[1.0, 2.0, 0.0, 3.0]>
memref.global @keys : memref<5xi32> = dense<[4, 9, 2, 7, 1]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index

  // CHECK:      ( 1, 8, 0, 9 )
  // CHECK-NEXT: ( 1, 0, 2, 3 )
  %square = memref.get_global @square : memref<4xf32>
  %a = vector.load %square[%c0] : memref<4xf32>, vector<4xf32>
  %product = llvm.intr.matrix.multiply %a, %a {lhs_rows = 2 : i32, lhs_columns = 2 : i32, rhs_columns = 2 : i32}
      : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  vector.print %product : vector<4xf32>
  %flipped = llvm.intr.matrix.transpose %a {rows = 2 : i32, columns = 2 : i32} : vector<4xf32> into vector<4xf32>
  vector.print %flipped : vector<4xf32>

  // No type in this program is sparse.
  // CHECK-NEXT: ( 1, 2, 4, 7, 9 )
  %keys = memref.get_global @keys : memref<5xi32>
  sparse_tensor.sort quick_sort %c5, %keys {perm_map = affine_map<(i) -> (i)>} : memref<5xi32>
  %sorted = vector.load %keys[%c0] : memref<5xi32>, vector<5xi32>
  vector.print %sorted : vector<5xi32>
  return
}
