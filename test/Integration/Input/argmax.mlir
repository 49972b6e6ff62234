// RUN: %run_everywhere %s

// Argmax in three spellings, which differ on ties and on NaNs. Each must pick the
// element that the serial loop picks.

!matrix = tensor<?x?xf64>
#argmax = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>, affine_map<(i, j) -> ()>],
  iterator_types = ["reduction", "reduction"]
}

// Small pseudo-random integers, so that sums of floats are exact.
func.func private @make(%rows: index, %columns: index) -> !matrix {
  %t = tensor.generate %rows, %columns {
  ^bb0(%i: index, %j: index):
    %k = affine.apply affine_map<(i, j) -> ((i * 7919 + j * 104729) mod 1009 mod 23 - 11)>(%i, %j)
    %n = arith.index_cast %k : index to i64
    %x = arith.sitofp %n : i64 to f64
    tensor.yield %x : f64
  } : !matrix
  return %t : !matrix
}

func.func private @first(%a: !matrix) {
  %lowest = arith.constant dense<-100.0> : tensor<f64>
  %nowhere = arith.constant dense<-1> : tensor<index>
  %best, %where = linalg.generic #argmax ins(%a : !matrix) outs(%lowest, %nowhere : tensor<f64>, tensor<index>) {
  ^bb0(%x: f64, %max: f64, %at: index):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %here = affine.apply affine_map<(i, j) -> (i * 1000 + j)>(%i, %j)
    %take = arith.cmpf ogt, %x, %max : f64
    %new_max = arith.select %take, %x, %max : f64
    %new_at = arith.select %take, %here, %at : index
    linalg.yield %new_max, %new_at : f64, index
  } -> (tensor<f64>, tensor<index>)
  %value = tensor.extract %best[] : tensor<f64>
  %position = tensor.extract %where[] : tensor<index>
  vector.print %value : f64
  vector.print %position : index
  return
}

func.func private @last(%a: !matrix) {
  %lowest = arith.constant dense<-100.0> : tensor<f64>
  %nowhere = arith.constant dense<-1> : tensor<index>
  %best, %where = linalg.generic #argmax ins(%a : !matrix) outs(%lowest, %nowhere : tensor<f64>, tensor<index>) {
  ^bb0(%x: f64, %max: f64, %at: index):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %here = affine.apply affine_map<(i, j) -> (i * 1000 + j)>(%i, %j)
    %take = arith.cmpf uge, %x, %max : f64
    %new_max = arith.select %take, %x, %max : f64
    %new_at = arith.select %take, %here, %at : index
    linalg.yield %new_max, %new_at : f64, index
  } -> (tensor<f64>, tensor<index>)
  %value = tensor.extract %best[] : tensor<f64>
  %position = tensor.extract %where[] : tensor<index>
  vector.print %value : f64
  vector.print %position : index
  return
}

func.func private @propagating(%a: !matrix) {
  %lowest = arith.constant dense<-100.0> : tensor<f64>
  %nowhere = arith.constant dense<-1> : tensor<index>
  %best, %where = linalg.generic #argmax ins(%a : !matrix) outs(%lowest, %nowhere : tensor<f64>, tensor<index>) {
  ^bb0(%x: f64, %max: f64, %at: index):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %here = affine.apply affine_map<(i, j) -> (i * 1000 + j)>(%i, %j)
    %take = arith.cmpf ogt, %x, %max : f64
    %new_max = arith.maximumf %x, %max : f64
    %new_at = arith.select %take, %here, %at : index
    linalg.yield %new_max, %new_at : f64, index
  } -> (tensor<f64>, tensor<index>)
  %value = tensor.extract %best[] : tensor<f64>
  %position = tensor.extract %where[] : tensor<index>
  vector.print %value : f64
  vector.print %position : index
  return
}

func.func private @all(%a: !matrix) {
  call @first(%a) : (!matrix) -> ()
  call @last(%a) : (!matrix) -> ()
  call @propagating(%a) : (!matrix) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c200 = arith.constant 200 : index
  %c400 = arith.constant 400 : index
  %c500 = arith.constant 500 : index
  %nan = arith.constant 0x7FF8000000000000 : f64
  %high = arith.constant 50.0 : f64
  %a = call @make(%c400, %c500) : (index, index) -> !matrix
  call @all(%a) : (!matrix) -> ()
  %b = tensor.insert %nan into %a[%c200, %c0] : !matrix
  %c = tensor.insert %high into %b[%c200, %c1] : !matrix
  call @all(%c) : (!matrix) -> ()
  return
}

// CHECK:      11
// CHECK-NEXT: 35
// CHECK-NEXT: 11
// CHECK-NEXT: 399445
// CHECK-NEXT: 11
// CHECK-NEXT: 35
// CHECK-NEXT: 50
// CHECK-NEXT: 200001
// CHECK-NEXT: 50
// CHECK-NEXT: 200001
// CHECK-NEXT: nan
// CHECK-NEXT: 35
