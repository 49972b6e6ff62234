// RUN: tpal-run %s 2>&1 | FileCheck %s --implicit-check-not=remark
// RUN: tpal-run < %s | FileCheck %s
// RUN: tpal-opt %s --emit-bytecode -o %t.mlirbc
// RUN: tpal-run %t.mlirbc | FileCheck %s
// RUN: tpal-opt %s --tpal-pipeline | tpal-run | FileCheck %s
// RUN: tpal-run %s --remarks 2>&1 | FileCheck %s --check-prefix=REMARKS
// RUN: tpal-run %s -e utilities | FileCheck %s --check-prefix=UTILITIES
// RUN: (tpal-run %s -e status || echo "status $?") \
// RUN:   | FileCheck %s --check-prefix=STATUS

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1000000 = arith.constant 1000000 : index
  %k0 = arith.constant 0 : i64
  // REMARKS: run.mlir:[[@LINE+1]]:8: remark: loop is promotable
  %r = scf.parallel (%i) = (%c0) to (%c1000000) step (%c1) init (%k0) -> i64 {
    %x = arith.index_cast %i : index to i64
    scf.reduce(%x : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %both = arith.addi %lhs, %rhs : i64
      scf.reduce.return %both : i64
    }
  }
  // CHECK: 499999500000
  vector.print %r : i64
  return
}

func.func private @printMemrefF32(memref<*xf32>) attributes {llvm.emit_c_interface}
func.func private @rtclock() -> f64
memref.global @pair : memref<2xf32> = dense<[1.5, 2.5]>

// MLIR's runner utilities resolve without flags.
func.func @utilities() {
  %pair = memref.get_global @pair : memref<2xf32>
  %any = memref.cast %pair : memref<2xf32> to memref<*xf32>
  // UTILITIES: [1.5, 2.5]
  call @printMemrefF32(%any) : (memref<*xf32>) -> ()
  %now = call @rtclock() : () -> f64
  %zero = arith.constant 0.0 : f64
  %isPositive = arith.cmpf ogt, %now, %zero : f64
  // UTILITIES-NEXT: 1
  vector.print %isPositive : i1
  return
}

// An entry point may be private.
// STATUS: status 42
func.func private @status() -> i32 {
  %status = arith.constant 42 : i32
  return %status : i32
}
