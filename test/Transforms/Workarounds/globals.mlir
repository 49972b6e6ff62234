// RUN: tpal-run %s | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --one-shot-bufferize=bufferize-function-boundaries | %run_stock \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=FAULT

ml_program.global private mutable @state(dense<[1, 2, 3, 4]> : tensor<4xi32>) : tensor<4xi32>
ml_program.global private @table(dense<[5, 6, 7, 8]> : tensor<4xi32>) : tensor<4xi32>

func.func private @show(%tensor: tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %all = vector.transfer_read %tensor[%c0], %pad : tensor<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %nine = arith.constant 9 : i32

  // What was loaded keeps its value.
  // CHECK: ( 1, 2, 3, 4 )
  // FAULT: ( 9, 9, 9, 9 )
  %old = ml_program.global_load @state : tensor<4xi32>
  %nines = tensor.splat %nine : tensor<4xi32>
  ml_program.global_store @state = %nines : tensor<4xi32>
  call @show(%old) : (tensor<4xi32>) -> ()

  // An update keeps the other elements, and changes no global until it is stored.
  // CHECK-NEXT: ( 5, 9, 7, 8 )
  // CHECK-NEXT: ( 5, 6, 7, 8 )
  %table = ml_program.global_load @table : tensor<4xi32>
  %updated = tensor.insert %nine into %table[%c1] : tensor<4xi32>
  ml_program.global_store @state = %updated : tensor<4xi32>
  %new = ml_program.global_load @state : tensor<4xi32>
  call @show(%new) : (tensor<4xi32>) -> ()
  %again = ml_program.global_load @table : tensor<4xi32>
  call @show(%again) : (tensor<4xi32>) -> ()
  return
}
