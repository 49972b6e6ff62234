// Strips vectorise, and so does the copy that short loops take.

// RUN: tpal-run %s --dump-llvm=%t.ll
// RUN: llvm-extract -S --rfunc='^dot.(thunk|body)' %t.ll | FileCheck %s --check-prefix=DOT
// RUN: llvm-extract -S --rfunc='^dot.tree' %t.ll | FileCheck %s --check-prefix=DOT
// RUN: llvm-extract -S --rfunc='^scale$' %t.ll | FileCheck %s --check-prefix=SCALE
// RUN: llvm-extract -S --rfunc='^scale.loop0.parallel' %t.ll | FileCheck %s --check-prefix=SCALE

// The lanes of a sum are explicit, so nothing need be reassociated.
// DOT: fmul <{{[0-9]+}} x float>
// DOT: fadd <{{[0-9]+}} x float>
func.func @dot(%x: memref<?xf32>, %y: memref<?xf32>, %out: memref<f32>) {
  linalg.dot ins(%x, %y : memref<?xf32>, memref<?xf32>) outs(%out : memref<f32>)
  return
}

// SCALE: fmul <{{[0-9]+}} x float>
// SCALE: store <{{[0-9]+}} x float>
func.func @scale(%a: f32, %x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %x, %c0 : memref<?x?xf32>
  %columns = memref.dim %x, %c1 : memref<?x?xf32>
  scf.parallel (%i, %j) = (%c0, %c0) to (%rows, %columns) step (%c1, %c1) {
    %value = memref.load %x[%i, %j] : memref<?x?xf32>
    %scaled = arith.mulf %a, %value : f32
    memref.store %scaled, %y[%i, %j] : memref<?x?xf32>
  }
  return
}

func.func @main() {
  return
}
