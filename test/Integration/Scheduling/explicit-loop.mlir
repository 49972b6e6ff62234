// RUN: %run_everywhere %s

// A tpal.loop written by hand over a 3-D space, from the middle of one row to
// the middle of another. Its handler gives away the last two thirds.

func.func private @add(%a: index, %b: index) -> index {
  %sum = arith.addi %a, %b : index
  return %sum : index
}

func.func private @promote(%next: index, %end: index, %record: !tpal.join_record<index>) -> index {
  %c3 = arith.constant 3 : index
  %left = arith.subi %end, %next : index
  %kept = arith.divui %left, %c3 : index
  %cut = arith.addi %next, %kept : index
  tpal.fork %record, @range(%cut, %end : index, index) : !tpal.join_record<index>
  return %cut : index
}

func.func private @range(%begin: index, %end: index) -> index {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %c11 = arith.constant 11 : index
  %record = tpal.jralloc combiner @add() : !tpal.join_record<index>
  %own = tpal.loop (%i, %j, %k) = %begin to %end extents [%c7, %c11] handler @promote(%record : !tpal.join_record<index>) iter_args(%sum = %c0) -> index {
    tpal.prppt
    %number = affine.apply affine_map<(i, j, k) -> (i * 77 + j * 11 + k)>(%i, %j, %k)
    %next = arith.addi %sum, %number : index
    tpal.yield %next : index
  }
  %total = tpal.join %record(%own) : !tpal.join_record<index>
  return %total : index
}

func.func @main() {
  %c5 = arith.constant 5 : index
  %c100 = arith.constant 100 : index
  %c300001 = arith.constant 300001 : index
  // The sum of 100, ..., 300000.
  // CHECK: 45000145050
  %sum = func.call @range(%c100, %c300001) : (index, index) -> index
  vector.print %sum : index
  // CHECK-NEXT: {{^0$}}
  %none = func.call @range(%c5, %c5) : (index, index) -> index
  vector.print %none : index
  return
}
