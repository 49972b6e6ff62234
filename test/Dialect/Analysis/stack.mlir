// RUN: tpal-opt %s --tpal-print-task-analysis -o /dev/null \
// RUN:   | FileCheck %s --match-full-lines

// CHECK: context rho lambda effort stack closure

func.func private @external()

func.func private @ten_thousand() {
  %buffer = memref.alloca() : memref<2500xf32>
  return
}

// A frame, and the deepest of its calls.
// CHECK-NEXT: allocas {{.*}} 30{{[0-9][0-9][0-9]}} B {{[0-9]+}} B
func.func @allocas() {
  tpal.par {
    %buffer = memref.alloca() : memref<2500xf64>
    func.call @ten_thousand() : () -> ()
    func.call @ten_thousand() : () -> ()
  }, {
    tpal.yield
  }
  return
}

// CHECK-NEXT: released {{.*}} 10{{[0-9][0-9][0-9]}} B {{[0-9]+}} B
func.func @released(%n: index) {
  tpal.par {
    scf.for %i = %n to %n step %n {
      %buffer = memref.alloca() : memref<2500xf32>
    }
  }, {
    tpal.yield
  }
  return
}

// CHECK-NEXT: carried {{.*}} unknown {{[0-9]+}} B
func.func @carried(%n: index, %m: memref<f32>) {
  tpal.par {
    scf.for %i = %n to %n step %n iter_args(%old = %m) -> memref<f32> {
      %new = memref.alloca() : memref<f32>
      scf.yield %new : memref<f32>
    }
  }, {
    tpal.yield
  }
  return
}

// CHECK-NEXT: dynamic {{.*}} unknown {{[0-9]+}} B
func.func @dynamic(%n: index) {
  tpal.par {
    %buffer = memref.alloca(%n) : memref<?xf32>
  }, {
    tpal.yield
  }
  return
}

// CHECK-NEXT: foreign {{.*}} unknown {{[0-9]+}} B
func.func @foreign() {
  tpal.par {
    func.call @external() : () -> ()
  }, {
    tpal.yield
  }
  return
}

// CHECK-NEXT: indirect {{.*}} unknown {{[0-9]+}} B
func.func @indirect(%f: () -> ()) {
  tpal.par {
    func.call_indirect %f() : () -> ()
  }, {
    tpal.yield
  }
  return
}

// CHECK-NEXT: prints {{.*}} unknown {{[0-9]+}} B
func.func @prints(%n: index) {
  tpal.par {
    vector.print %n : index
  }, {
    tpal.yield
  }
  return
}

// CHECK-NEXT: libm {{.*}} unknown {{[0-9]+}} B
func.func @libm(%x: f64) {
  tpal.par {
    %y = math.tan %x : f64
  }, {
    tpal.yield
  }
  return
}

// What runs outside the tasks is on the caller's stack.
// CHECK-NEXT: outside {{.*}} 64 B 0 B
func.func @outside(%n: index) {
  %buffer = memref.alloca(%n) : memref<?xf32>
  func.call @external() : () -> ()
  tpal.par {
    tpal.yield
  }, {
    tpal.yield
  }
  return
}
