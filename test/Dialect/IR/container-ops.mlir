// RUN: tpal-opt %s -split-input-file -verify-diagnostics | tpal-opt -split-input-file | FileCheck %s

// CHECK-LABEL: @round_trip
// CHECK:         %[[LIST:.*]] = tpal.container width 1 references 1 : memref<13xi64>
// CHECK:         tpal.resize %[[LIST]][0] to %{{.*}} of i64 : memref<13xi64>
// CHECK:         tpal.part %[[LIST]][0] : memref<13xi64> to memref<?xi64>
// CHECK:         %[[HELD:.*]], %[[ADDRESS:.*]] = tpal.hold %{{.*}} : memref<?xf64>
// CHECK:         tpal.fetch %[[HELD]] at %[[ADDRESS]] [%{{.*}}] by [%{{.*}}] : memref<?xf64>
// CHECK:         tpal.release %[[HELD]]
// CHECK:         tpal.is_held %{{.*}} : memref<?xf64>
func.func @round_trip(%row: memref<?xf64>, %n: index) -> i1 {
  %list = tpal.container width 1 references 1 : memref<13xi64>
  tpal.resize %list[0] to %n of i64 : memref<13xi64>
  %words = tpal.part %list[0] : memref<13xi64> to memref<?xi64>
  %reference, %address = tpal.hold %row : memref<?xf64>
  %again = tpal.fetch %reference at %address [%n] by [%n] : memref<?xf64>
  tpal.release %reference
  %held = tpal.is_held %again : memref<?xf64>
  return %held : i1
}

// -----

func.func @too_few_sizes(%word: i64, %n: index) {
  // expected-error @below {{needs a size and a stride for each dimension}}
  %matrix = tpal.fetch %word at %word [%n] by [%n] : memref<?x?xf64>
  return
}
