// A transform script for stock mlir-opt that leaves only outermost scf.parallel
// loops parallel, as someone tuning for OpenMP would. No upstream pass turns a
// parallel reduction into scf.for, so each inner loop moves to a function of its
// own and is lowered to branches there. LLVM inlines it again.

module attributes {transform.with_named_sequence} {
  transform.named_sequence @inner_loop(
      %op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %op ["scf.parallel"] : !transform.any_op
    %outer = transform.get_parent_op %op {op_name = "scf.parallel"}
        : (!transform.any_op) -> !transform.any_op
    transform.yield %op : !transform.any_op
  }

  transform.named_sequence @__transform_main(
      %module: !transform.any_op {transform.readonly}) {
    %loops = transform.collect_matching @inner_loop in %module
        : (!transform.any_op) -> !transform.any_op
    %functions, %calls = transform.loop.outline %loops {func_name = "inner_loop"}
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.annotate %functions "always_inline" : !transform.any_op
    %tidy = transform.apply_registered_pass "canonicalize" to %functions
        : (!transform.any_op) -> !transform.any_op
    %serial = transform.apply_registered_pass "convert-scf-to-cf" to %tidy
        : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
