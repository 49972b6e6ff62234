// RUN: tpal-opt %s --tpal-pipeline -o %t
// RUN: FileCheck %s --check-prefixes=CHECK,TASKS < %t
// RUN: mlir-translate --mlir-to-llvmir %t | opt -passes=verify -disable-output
// RUN: tpal-opt %s --tpal-pipeline=serial=true \
// RUN:   | FileCheck %s --implicit-check-not=tpal --implicit-check-not=volatile
// RUN: tpal-opt %s --tpal-pipeline=max-strip=2 2>&1 >/dev/null \
// RUN:   | FileCheck %s --check-prefix=STRIP

// TASKS-DAG: llvm.func @tpal_run
// TASKS-DAG: llvm.func @tpal_beat
// TASKS-DAG: llvm.func @tpal_fork
// TASKS-DAG: llvm.func @tpal_join
// TASKS-DAG: llvm.func internal @sum.loop0.parallel.task

// Public functions keep MLIR's usual ABI.
// CHECK: llvm.func @sum(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64, %arg3: i64, %arg4: i64) -> i64
// CHECK: llvm.func @_mlir_ciface_sum(%arg0: !llvm.ptr) -> i64
func.func @sum(%in: memref<?xi64>) -> i64 attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i64
  %n = memref.dim %in, %c0 : memref<?xi64>
  // STRIP: :[[@LINE+1]]:8: remark: loop is promotable, with a point per strip of 2 iterations
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%k0) -> i64 {
    %x = memref.load %in[%i] : memref<?xi64>
    scf.reduce(%x : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %both = arith.addi %lhs, %rhs : i64
      scf.reduce.return %both : i64
    }
  }
  return %r : i64
}
