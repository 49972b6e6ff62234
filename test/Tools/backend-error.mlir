// REQUIRES: rollforward
// RUN: (tpal-run %s; echo "status $?") 2>&1 | FileCheck %s

// CHECK: error: {{.*}}aarch64.hint
// CHECK: status 1
func.func @main() {
  %zero = arith.constant 0 : i32
  llvm.call_intrinsic "llvm.aarch64.hint"(%zero) : (i32) -> ()
  return
}
