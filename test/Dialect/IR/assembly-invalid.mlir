// RUN: tpal-opt %s --split-input-file --verify-diagnostics --tpal-lower-assembly

// These are the faults that only MLIR can have. Assembly/errors.tpal has others.

tpal.asm.program {
  // expected-error @below {{is not a block of the assembly language}}
  %0 = arith.constant 0 : i64
}

// -----

tpal.asm.program {
  tpal.asm.block @start {
    // expected-error @below {{is not an instruction of the assembly language}}
    %0 = arith.constant 0 : i64
    tpal.asm.halt
  }
}

// -----

tpal.asm.program {
  tpal.asm.block @start {
    // expected-error @below {{no block has the label 'next'}}
    tpal.asm.jump @next
  }
}

// -----

tpal.asm.program {
  tpal.asm.block @start {
    // expected-error @below {{"a b" cannot name a register or a label}}
    tpal.asm.move "a b" = 0
    tpal.asm.halt
  }
}

// -----

tpal.asm.program {
  // expected-error @below {{needs a policy, as many sources as destinations, and a combiner}}
  tpal.asm.block @start jtppt assoc ["r"] -> [], @start {
    tpal.asm.halt
  }
}

// -----

tpal.asm.program {
  // expected-error @below {{cannot have both a prppt and a jtppt}}
  tpal.asm.block @start prppt @start jtppt assoc [] -> [], @start {
    tpal.asm.halt
  }
}

// -----

// expected-error @below {{can only be lowered directly in a 'func.func' of the top-level module}}
tpal.asm.program {
  tpal.asm.block @start {
    tpal.asm.halt
  }
}
