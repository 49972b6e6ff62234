// RUN: tpal-opt %s --tpal-check-lowered --verify-diagnostics

func.func @left_over(%x: memref<8xf32>, %value: f32) {
  // expected-error @below {{'linalg.fill' op cannot be lowered to loops on memrefs; write it with}}
  linalg.fill ins(%value : f32) outs(%x : memref<8xf32>)
  return
}
