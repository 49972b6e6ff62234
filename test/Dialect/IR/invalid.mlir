// RUN: tpal-opt %s --split-input-file --verify-diagnostics

func.func @combiner_terminator(%a: i64) {
  // expected-error @below {{combiner must end with 'tpal.yield'}}
  %r = tpal.jtppt assoc %a, %a : i64 {
  ^bb0(%lhs: i64, %rhs: i64):
    llvm.unreachable
  }
  return
}

// -----

func.func @combiner_arguments(%a: i64) {
  // expected-error @below {{has 2 operands, but region successor needs 1}}
  // expected-note @below {{region branch point}}
  %r = tpal.jtppt assoc %a, %a : i64 {
  ^bb0(%lhs: i64):
    tpal.yield %lhs : i64
  }
  return
}

// -----

func.func @combiner_result(%a: i64, %b: f32) {
  // expected-error @below {{'f32' should match successor input type #0 'i64'}}
  %r = tpal.jtppt assoc %a, %a : i64 {
  ^bb0(%lhs: i64, %rhs: i64):
    // expected-note @below {{region branch point}}
    tpal.yield %b : f32
  }
  return
}

// -----

func.func @stray_yield() {
  // expected-error @below {{expects parent op to be one of}}
  tpal.yield
}

// -----

func.func private @keep(index, index) -> index
func.func @coordinates(%n: index) {
  // expected-error @below {{expects 2 index coordinate(s), one more than its extents}}
  tpal.loop (%i) = %n to %n extents [%n] handler @keep() {}
  return
}

// -----

func.func private @keep(index, index) -> index
func.func @yields_too_little(%n: index) {
  // expected-error @below {{has 0 operands, but region successor needs 1}}
  // expected-note @below {{region branch point}}
  %r = tpal.loop (%i) = %n to %n handler @keep() iter_args(%x = %n) -> index {}
  return
}

// -----

func.func @missing_handler(%n: index) {
  // expected-error @below {{handler @absent is not a function}}
  tpal.loop (%i) = %n to %n handler @absent() {}
  return
}

// -----

// expected-note @below {{it has type '(index) -> index'}}
func.func private @short(index) -> index
func.func @handler_type(%n: index) {
  // expected-error @below {{handler @short must have type '(index, index) -> index'}}
  tpal.loop (%i) = %n to %n handler @short() {}
  return
}

// -----

func.func @no_combiner(%a: i64) {
  // expected-error @below {{needs a combiner for its partial results}}
  %record = tpal.jralloc : !tpal.join_record<i64>
  %r = tpal.join %record(%a) : !tpal.join_record<i64>
  return
}

// -----

func.func private @nothing()
func.func @needless_combiner() {
  // expected-error @below {{has a combiner but no partial results}}
  %record = tpal.jralloc combiner @nothing() : !tpal.join_record
  tpal.join %record : !tpal.join_record
  return
}

// -----

memref.global @data : memref<i64>
func.func @combiner_is_data(%a: i64) {
  // expected-error @below {{combiner @data is not a function}}
  %record = tpal.jralloc combiner @data() : !tpal.join_record<i64>
  %r = tpal.join %record(%a) : !tpal.join_record<i64>
  return
}

// -----

// expected-note @below {{it has type '(i64, i64) -> i64'}}
func.func private @add(i64, i64) -> i64
func.func @combiner_type(%a: i64) {
  // expected-error @below {{combiner @add must have type '(i64, i64, i64) -> i64'}}
  %record = tpal.jralloc combiner @add(%a : i64) : !tpal.join_record<i64>
  %r = tpal.join %record(%a) : !tpal.join_record<i64>
  return
}

// -----

func.func private @take(!tpal.join_record)
func.func @escapes_to_call() {
  // expected-error @below {{record escapes}}
  %record = tpal.jralloc : !tpal.join_record
  // expected-note @below {{only a fork, a join or a handler may use it}}
  call @take(%record) : (!tpal.join_record) -> ()
  tpal.join %record : !tpal.join_record
  return
}

// -----

func.func private @keep(index, index) -> index
func.func @escapes_to_iter_args(%n: index) {
  // expected-error @below {{record escapes}}
  %record = tpal.jralloc : !tpal.join_record
  // expected-note @below {{only a fork, a join or a handler may use it}}
  %r = tpal.loop (%i) = %n to %n handler @keep() iter_args(%x = %record) -> !tpal.join_record {
    tpal.yield %x : !tpal.join_record
  }
  tpal.join %record : !tpal.join_record
  return
}

// -----

func.func @never_joined() {
  // expected-error @below {{record is never joined}}
  %record = tpal.jralloc : !tpal.join_record
  return
}

// -----

func.func @joined_twice() {
  // expected-error @below {{record is joined twice}}
  %record = tpal.jralloc : !tpal.join_record
  tpal.join %record : !tpal.join_record
  // expected-note @below {{joined again here}}
  tpal.join %record : !tpal.join_record
  return
}

// -----

func.func @joined_conditionally(%c: i1) {
  // expected-error @below {{record must be joined in the block that allocates it}}
  %record = tpal.jralloc : !tpal.join_record
  scf.if %c {
    // expected-note @below {{joined here}}
    tpal.join %record : !tpal.join_record
  }
  return
}

// -----

func.func private @work()
func.func @fork_after_join() {
  // expected-error @below {{record is used after its join}}
  %record = tpal.jralloc : !tpal.join_record
  tpal.join %record : !tpal.join_record
  // expected-note @below {{used here}}
  tpal.fork %record, @work() : !tpal.join_record
  return
}

// -----

func.func @forks_record(%record: !tpal.join_record) {
  // expected-error @below {{cannot pass a join record to another task}}
  tpal.fork %record, @forks_record(%record : !tpal.join_record) : !tpal.join_record
  return
}

// -----

func.func @missing_callee(%record: !tpal.join_record) {
  // expected-error @below {{callee @absent is not a function}}
  tpal.fork %record, @absent() : !tpal.join_record
  return
}

// -----

// expected-note @below {{it has type '() -> ()'}}
func.func private @work()
func.func @callee_type(%record: !tpal.join_record<i64>) {
  // expected-error @below {{callee @work must have type '() -> i64'}}
  tpal.fork %record, @work() : !tpal.join_record<i64>
  return
}

// -----

func.func @joins_argument(%record: !tpal.join_record) {
  // expected-error @below {{record must come from a 'tpal.jralloc'}}
  tpal.join %record : !tpal.join_record
  return
}

// -----

!barrier = !tpal.join_record
func.func private @first(!barrier, !barrier) -> !barrier
func.func @record_as_partial(%other: !barrier) {
  %record = tpal.jralloc combiner @first() : !tpal.join_record<!barrier>
  // expected-error @below {{cannot have a join record as a partial result}}
  %r = tpal.join %record(%other) : !tpal.join_record<!barrier>
  return
}

// -----

func.func private @add(i64, i64) -> i64
func.func @partial_type(%a: f32) {
  %record = tpal.jralloc combiner @add() : !tpal.join_record<i64>
  // expected-error @below {{expects either partial results of the record's types, or an 'else' region}}
  %r = "tpal.join"(%record, %a) ({}) : (!tpal.join_record<i64>, f32) -> i64
  return
}

// -----

func.func @result_type(%a: i64) {
  %record = tpal.jralloc : !tpal.join_record<i64>
  // expected-error @below {{the results have the record's types}}
  %r = "tpal.join"(%record, %a) ({}) : (!tpal.join_record<i64>, i64) -> f32
  return
}

// -----

func.func @else_type(%a: f32) {
  %record = tpal.jralloc : !tpal.join_record<i64>
  // expected-error @below {{'else' region must yield the record's types}}
  %r = tpal.join %record : !tpal.join_record<i64> else {
    tpal.yield %a : f32
  }
  return
}

// -----

func.func private @add(i64, i64) -> i64
func.func @else_with_combiner(%a: i64) {
  // expected-error @below {{has a combiner, but its join has an 'else'}}
  %record = tpal.jralloc combiner @add() : !tpal.join_record<i64>
  %r = tpal.join %record : !tpal.join_record<i64> else {
    tpal.yield %a : i64
  }
  return
}

// -----

func.func private @work()
func.func @fork_from_a_branch() {
  // expected-error @below {{record belongs to one task}}
  %record = tpal.jralloc : !tpal.join_record
  tpal.par {
  }, {
    // expected-note @below {{used here, in a region that may run as another}}
    tpal.fork %record, @work() : !tpal.join_record
  }
  tpal.join %record : !tpal.join_record
  return
}

// -----

// expected-note @below {{it has type '() -> index'}}
func.func private @loop_handler() -> index
func.func @mark_handler() {
  // expected-error @below {{handler @loop_handler must have type '() -> ()'}}
  tpal.mark handler @loop_handler() {
  }
  return
}

// -----

func.func @one_branch() {
  // expected-error @below {{needs at least two branches}}
  tpal.par {
  }
  return
}

// -----

func.func @branch_types(%a: i64, %b: f32) {
  // expected-error @below {{returns ('f32', 'i64'), but its branches yield ('i64', 'f32')}}
  %r:2 = tpal.par -> (f32, i64) {
    tpal.yield %a : i64
  }, {
    tpal.yield %b : f32
  }
  return
}

// -----

func.func @values(%ok: i1, %n: index) {
  // expected-error @below {{has 1 values, but 2 places for them in its message}}
  tpal.check %ok, "{} is not {}"(%n)
  return
}

// -----

func.func @ranks(%a: memref<4xf32>, %b: memref<2x2xf32>) {
  // expected-error @below {{needs two memrefs of one rank for 'unless_same'}}
  %shared = tpal.overlap %a, %b unless_same : memref<4xf32>, memref<2x2xf32>
  return
}
