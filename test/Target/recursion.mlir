// REQUIRES: rollforward
// RUN: tpal-run %source/examples/fib.mlir --dump-llvm=- | FileCheck %s

// The recursion saves no registers for its caller, and calls nothing of the
// runtime but in cold code.
// CHECK: define internal preserve_nonecc {{.*}} @fib.par0.serial.task({{.*}} align 64
// CHECK-NOT: @tpal_fork
// CHECK: call preserve_nonecc {{.*}} @fib.par0.serial.task(

// A frame of variable size may need the base pointer, which that would clobber.
// RUN: tpal-run %s --dump-llvm=- | FileCheck %s --check-prefix=VARIABLE \
// RUN:   --implicit-check-not=preserve_nonecc
// VARIABLE: define internal fastcc void @descend{{.*}}.task(

func.func @descend(%n: index, %outer: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %n, %outer[%c0] : memref<?xindex>
  %more = arith.cmpi ne, %n, %c0 : index
  scf.if %more {
    %m = arith.subi %n, %c1 : index
    %own = memref.alloca(%n) {alignment = 64} : memref<?xindex>
    tpal.par {
      func.call @descend(%m, %own) : (index, memref<?xindex>) -> ()
    }, {
      func.call @descend(%m, %outer) : (index, memref<?xindex>) -> ()
    }
  }
  return
}

func.func @main() {
  return
}
