// REQUIRES: rollforward

// RUN: tpal-run %s --prppt=rollforward --dump-object=%t.nop.o
// RUN: llvm-objdump -d --no-show-raw-insn %t.nop.o > %t.nop.s
// RUN: FileCheck %s --check-prefix=NOP < %t.nop.s

// RUN: tpal-run %s --dump-object=%t.poll.o
// RUN: llvm-objdump -d --no-show-raw-insn %t.poll.o \
// RUN:   | FileCheck %s --check-prefix=POLL --implicit-check-not=.twin

// The flag is tested once, on entry to the loop (mask 3). Within the loop the
// point is a five-byte nop, and nothing tests the flag (mask 2).
// NOP-LABEL: <steps.loop0.parallel.thunk{{[.0-9A-F]*}}>:
// NOP-NOT:     testb $0x2, (
// NOP:         testb $0x3, (
// NOP-NOT:     testb $0x{{[23]}}, (
// NOP:         nopl (%rax,%rax){{$}}
// NOP-NOT:     testb $0x{{[23]}}, (
// NOP:       <{{.*}}>:

// The twin jumps to a compensation block of the original.
// NOP-LABEL: <steps.loop0.parallel.thunk{{[.0-9A-F]*}}.twin>:
// NOP:         jmp {{.*}} <steps.loop0.parallel.thunk{{[.0-9A-F]*}}+0x{{[0-9a-f]+}}>

// POLL-LABEL: <steps.loop0.parallel.thunk>:
// POLL:         testb $0x3, (
// POLL:         testb $0x2, (

// Each recorded site is a nop in the original and a jump in the twin, and no
// other byte differs.
// RUN: llvm-objcopy %t.nop.o /dev/null --dump-section=.text.tpal=%t.text \
// RUN:   --dump-section=.tpal_sites=%t.sites
// RUN: %python %S/Inputs/compare_twin.py %t.text %t.sites \
// RUN:   | FileCheck %s --check-prefix=SITES
// SITES: {{[1-9][0-9]*}} sites

func.func @steps(%x: memref<?xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %three = arith.constant 3 : i64
  %n = memref.dim %x, %c0 : memref<?xi64>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %start = memref.load %x[%i] : memref<?xi64>
    %rest = scf.while (%value = %start) : (i64) -> i64 {
      %remainder = arith.remui %value, %three : i64
      %divides = arith.cmpi eq, %remainder, %zero : i64
      scf.condition(%divides) %value : i64
    } do {
    ^bb0(%value: i64):
      %third = arith.divui %value, %three : i64
      scf.yield %third : i64
    }
    memref.store %rest, %x[%i] : memref<?xi64>
  }
  return
}

func.func @main() {
  return
}
