// REQUIRES: rollforward
// RUN: tpal-run %source/examples/fib.mlir --dump-llvm=- | FileCheck %s

// The recursion saves no registers for its caller, and calls nothing of the
// runtime but in cold code.
// CHECK: define internal preserve_nonecc {{.*}} @fib.par0.serial.task(
// CHECK-NOT: @tpal_fork
// CHECK: call preserve_nonecc {{.*}} @fib.par0.serial.task(
