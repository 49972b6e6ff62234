// RUN: tpal-opt %s --split-input-file --tpal-annotate --tpal-attach-descriptor \
// RUN:   | tpal-opt --split-input-file | FileCheck %s

// A loop program.
// CHECK:      module attributes {tpal.descriptor = #tpal.descriptor<
// CHECK-SAME: strip_effort = [[#STRIP:]],
// CHECK-SAME: serial_effort = [[#mul(STRIP,2)]], closure_bytes = 80,
// CHECK-SAME: deque_capacity = 128, deque_policy = oldest, task_pool = 192,
// CHECK-SAME: stack_kb = 384, full_stacks = 0>
func.func @fill(%m: memref<?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    memref.store %i, %m[%i] : memref<?xindex>
  }
  return
}

// -----

// A recursive one.
// CHECK:      module attributes {tpal.descriptor = #tpal.descriptor<
// CHECK-SAME: strip_effort = [[#STRIP]], serial_effort = [[#mul(STRIP,2)]],
// CHECK-SAME: deque_capacity = 16, deque_policy = oldest, task_pool = 272,
// CHECK-SAME: stack_kb = 0, full_stacks = 4>
func.func @binary() {
  tpal.par {
    func.call @binary() : () -> ()
  }, {
    func.call @binary() : () -> ()
  }
  return
}

// -----

// With both, rho is the least and the sizes are the greatest.
// CHECK:      module attributes {tpal.descriptor = #tpal.descriptor<
// CHECK-SAME: strip_effort = [[#STRIP]], serial_effort = [[#mul(STRIP,2)]], closure_bytes = 80,
// CHECK-SAME: deque_capacity = 128, deque_policy = oldest, task_pool = 384,
// CHECK-SAME: stack_kb = 0, full_stacks = 4>
func.func @binary() {
  tpal.par {
    func.call @binary() : () -> ()
  }, {
    func.call @binary() : () -> ()
  }
  return
}

func.func @fill(%m: memref<?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    memref.store %i, %m[%i] : memref<?xindex>
  }
  return
}

// -----

// CHECK:      module attributes {tpal.descriptor = #tpal.descriptor<
// CHECK-SAME: deque_policy = newest
func.func @wide() {
  tpal.par {
    func.call @wide() : () -> ()
  }, {
    func.call @wide() : () -> ()
  }, {
    func.call @wide() : () -> ()
  }, {
    func.call @wide() : () -> ()
  }, {
    func.call @wide() : () -> ()
  }, {
    func.call @wide() : () -> ()
  }
  return
}

// -----

// CHECK:      module attributes {tpal.descriptor = #tpal.descriptor<
// CHECK-SAME: stack_kb = 0, full_stacks = 1>
func.func @foreign() {
  tpal.par {
    func.call @external() : () -> ()
  }, {
    func.call @external() : () -> ()
  }
  return
}

func.func private @external()

// -----

// A large frame is added to a full stack.
// CHECK:      module attributes {tpal.descriptor = #tpal.descriptor<
// CHECK-SAME: stack_kb = 2050, full_stacks = 1>
func.func @large() {
  tpal.par {
    func.call @megabyte() : () -> ()
  }, {
    func.call @megabyte() : () -> ()
  }
  return
}

func.func private @megabyte() {
  %buffer = memref.alloca() : memref<1048576xi8>
  return
}

// -----

// One that is there is kept.
// CHECK:      module attributes {tpal.descriptor = #tpal.descriptor<
// CHECK-SAME: strip_effort = 1, serial_effort = 2, closure_bytes = 3,
// CHECK-SAME: deque_capacity = 4, deque_policy = newest, task_pool = 5,
// CHECK-SAME: stack_kb = 6, full_stacks = 7>
module attributes {tpal.descriptor = #tpal.descriptor<
    strip_effort = 1, serial_effort = 2, closure_bytes = 3, deque_capacity = 4,
    deque_policy = newest, task_pool = 5, stack_kb = 6, full_stacks = 7>} {
  func.func @binary() {
    tpal.par {
      func.call @binary() : () -> ()
    }, {
      func.call @binary() : () -> ()
    }
    return
  }
}

// -----

// CHECK:      module {
// CHECK-NEXT: func.func @serial
func.func @serial() {
  return
}
