// RUN: env TPAL_NUM_THREADS=3 TPAL_HEARTBEAT=every:2 TPAL_STATS=1 \
// RUN:   tpal-run %s --max-strip=1 2>&1 | FileCheck %s
// RUN: not mlir-opt %s --convert-scf-to-cf --convert-to-llvm 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FAULT

// CHECK-DAG: {{^}}1500{{$}}
// CHECK-DAG: promotions={{[1-9]}}
// FAULT: 'llvm.cmpxchg' op operand #1 must be signless integer

memref.global @total : memref<f32> = dense<0.0>

func.func @main() {
  %total = memref.get_global @total : memref<f32>
  scf.forall (%i) in (1000) {
    memref.generic_atomic_rmw %total[] : memref<f32> {
    ^bb0(%old: f32):
      %step = arith.constant 1.5 : f32
      %new = arith.addf %old, %step : f32
      memref.atomic_yield %new : f32
    }
  }
  %result = memref.load %total[] : memref<f32>
  vector.print %result : f32
  return
}
