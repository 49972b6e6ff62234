// RUN: tpal-opt %s --convert-tpal-to-llvm --split-input-file --verify-diagnostics

// expected-error @below {{an external function cannot take a join record}}
func.func private @external(!tpal.join_record)

// -----

// expected-error @below {{cannot lower a value of type 'tuple<i1>' to LLVM}}
func.func @unstorable_argument(%tuple: tuple<i1>) {
  %record = tpal.jralloc : !tpal.join_record
  tpal.join %record : !tpal.join_record
  return
}

// -----

func.func private @work(tuple<i1>)
func.func @unstorable_operand(%record: !tpal.join_record, %tuple: tuple<i1>) {
  // expected-error @below {{cannot lower a value of type 'tuple<i1>' to LLVM}}
  tpal.fork %record, @work(%tuple : tuple<i1>) : !tpal.join_record
  return
}

// -----

llvm.func @not_func() {
  // expected-error @below {{'tpal.jralloc' can only be lowered in a 'func.func' of the top-level module}}
  %record = tpal.jralloc : !tpal.join_record
  tpal.join %record : !tpal.join_record
  llvm.return
}

// -----

func.func private @work()
func.func @selected(%c: i1, %a: !tpal.join_record, %b: !tpal.join_record) {
  %record = arith.select %c, %a, %b : !tpal.join_record
  // expected-error @below {{a join record must come straight from 'tpal.jralloc' or a function's argument}}
  tpal.fork %record, @work() : !tpal.join_record
  return
}

// -----

// expected-error @below {{'tpal_run' is the runtime's name}}
func.func private @tpal_run()
func.func @clash() {
  %record = tpal.jralloc : !tpal.join_record
  tpal.join %record : !tpal.join_record
  return
}
