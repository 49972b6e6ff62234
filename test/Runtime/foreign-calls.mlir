// Idle workers do not signal one that is in an external call, which would cut
// its sleep short with EINTR.

// RUN: env TPAL_NUM_THREADS=2 TPAL_STATS=1 tpal-run %s 2>&1 | FileCheck %s

// CHECK:      {{^}}0{{$}}
// CHECK-NEXT: {{^}}0{{$}}
// CHECK-NEXT: promotions={{[1-9]}}

func.func private @usleep(i32) -> i32

// Its nops give the module a twin, without which there are no signals at all.
func.func @fill(%x: memref<?xi32>) {
  %seven = arith.constant 7 : i32
  linalg.fill ins(%seven : i32) outs(%x : memref<?xi32>)
  return
}

func.func @main() {
  %short = arith.constant 20000 : i32
  %long = arith.constant 60000 : i32
  %a, %b = tpal.par -> (i32, i32) {
    %status = func.call @usleep(%long) : (i32) -> i32
    tpal.yield %status : i32
  }, {
    %status = func.call @usleep(%short) : (i32) -> i32
    tpal.yield %status : i32
  }
  vector.print %a : i32
  vector.print %b : i32
  return
}
