// RUN: tpal-run %s | FileCheck %s --match-full-lines

// An unranked tensor that is returned twice, and is a constant, is not written
// in place once it has its rank again.

// CHECK:      2
// CHECK-NEXT: 1

func.func private @twice(%x: tensor<1xi32>) -> (tensor<*xi32>, tensor<*xi32>) {
  %u = tensor.cast %x : tensor<1xi32> to tensor<*xi32>
  return %u, %u : tensor<*xi32>, tensor<*xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %two = arith.constant 2 : i32
  %ones = arith.constant dense<1> : tensor<1xi32>
  %p, %q = call @twice(%ones) : (tensor<1xi32>) -> (tensor<*xi32>, tensor<*xi32>)
  %a = tensor.cast %p : tensor<*xi32> to tensor<1xi32>
  %b = tensor.cast %q : tensor<*xi32> to tensor<1xi32>
  %t = tensor.insert %two into %b[%c0] : tensor<1xi32>
  call @print(%t) : (tensor<1xi32>) -> ()
  call @print(%a) : (tensor<1xi32>) -> ()
  return
}

func.func private @print(%x: tensor<1xi32>) {
  %c0 = arith.constant 0 : index
  %e = tensor.extract %x[%c0] : tensor<1xi32>
  vector.print %e : i32
  return
}
