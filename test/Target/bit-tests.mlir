// RUN: tpal-compile %s --emit=llvm -o - | FileCheck %s

// CHECK-LABEL: define {{.*}} @parity(
// CHECK:         select {{.*}} !unpredictable
func.func @parity(%x: i64, %odd: i64, %even: i64) -> i64 {
  %bit = arith.trunci %x : i64 to i1
  %chosen = arith.select %bit, %odd, %even : i64
  return %chosen : i64
}

// CHECK-LABEL: define {{.*}} @order(
// CHECK-NOT:     !unpredictable
// CHECK:         ret i64
func.func @order(%x: i64, %less: i64, %other: i64) -> i64 {
  %test = arith.cmpi slt, %x, %less : i64
  %chosen = arith.select %test, %less, %other : i64
  return %chosen : i64
}
