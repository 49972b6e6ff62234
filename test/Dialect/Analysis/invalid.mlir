// RUN: tpal-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{strip_effort must be from 1 to 1073741824}}
#settings = #tpal.descriptor<strip_effort = 0, serial_effort = 0, closure_bytes = 0, deque_capacity = 1, deque_policy = oldest, task_pool = 0, stack_kb = 64, full_stacks = 0>

// -----

// expected-error @below {{deque_capacity must be from 1 to 4096}}
#settings = #tpal.descriptor<strip_effort = 1, serial_effort = 0, closure_bytes = 0, deque_capacity = 4097, deque_policy = oldest, task_pool = 0, stack_kb = 64, full_stacks = 0>

// -----

// expected-error @below {{stack_kb must be from 64 to 16777216}}
#settings = #tpal.descriptor<strip_effort = 1, serial_effort = 0, closure_bytes = 0, deque_capacity = 1, deque_policy = oldest, task_pool = 0, stack_kb = 0, full_stacks = 0>

// -----

// expected-error @below {{"tpal.descriptor" must be a #tpal.descriptor on a module}}
module attributes {tpal.descriptor = 1} {}
