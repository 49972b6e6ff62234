// RUN: tpal-opt %s --tpal-annotate --tpal-strip-mine 2>/dev/null | FileCheck %s
// RUN: tpal-run %s --dump-llvm=- | FileCheck %s --check-prefix=LLVM

// The copy for short rows stays scalar. The strips of a long row do not.
// CHECK: #[[$SCALAR:.*]] = #llvm.loop_annotation<disableNonforced = true>

// CHECK-LABEL: func @sparse_rows
// CHECK:         scf.if
// CHECK:           scf.for
// CHECK:           } {loop_annotation = #[[$SCALAR]]}
// CHECK:         } else {
// CHECK-NOT:       #[[$SCALAR]]}
// LLVM: llvm.loop.disable_nonforced
func.func @sparse_rows(%n: index, %starts: memref<?xindex>, %columns: memref<?xindex>,
                       %x: memref<?xi32>, %y: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  scf.parallel (%row) = (%c0) to (%n) step (%c1) {
    %next = arith.addi %row, %c1 : index
    %begin = memref.load %starts[%row] : memref<?xindex>
    %end = memref.load %starts[%next] : memref<?xindex>
    %sum = scf.parallel (%k) = (%begin) to (%end) step (%c1) init (%zero) -> i32 {
      %column = memref.load %columns[%k] : memref<?xindex>
      %value = memref.load %x[%column] : memref<?xi32>
      scf.reduce(%value : i32) {
      ^bb0(%lhs: i32, %rhs: i32):
        %both = arith.addi %lhs, %rhs : i32
        scf.reduce.return %both : i32
      }
    }
    memref.store %sum, %y[%row] : memref<?xi32>
  }
  return
}

// Contiguous segments are worth vectorising, however ragged.
// CHECK-LABEL: func @segments
// CHECK-NOT:     #[[$SCALAR]]}
func.func @segments(%n: index, %ends: memref<?xindex>, %x: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%row) = (%c0) to (%n) step (%c1) {
    %end = memref.load %ends[%row] : memref<?xindex>
    scf.parallel (%k) = (%c0) to (%end) step (%c1) {
      %value = memref.load %x[%row, %k] : memref<?x?xf32>
      %doubled = arith.addf %value, %value : f32
      memref.store %doubled, %x[%row, %k] : memref<?x?xf32>
    }
  }
  return
}

func.func @main() {
  return
}
