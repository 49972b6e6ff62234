// REQUIRES: rollforward
// RUN: rm -rf %t && mkdir -p %t/src && cd %t && cp %s src/lines.mlir
// DEFINE: %{compile} = tpal-compile src/lines.mlir --prppt=rollforward

// The `popcnt` of each copy leads back to its line, through the calls that were
// inlined, in an object and in assembly.
// RUN: %{compile} --mcpu=x86-64-v2 --emit=shared -o object.so
// RUN: %{compile} --mcpu=x86-64-v2 --emit=asm -o lines.s
// RUN: cc -shared lines.s -o assembly.so
// RUN: for library in object.so assembly.so; do for copy in '[^n]' '\.twin'; do \
// RUN:   llvm-objdump -d $library \
// RUN:   | awk "/>:/ {here = /$copy>:/} here && /popcnt/ {print \"0x\" \$1; exit}" \
// RUN:   | tr -d : > address; llvm-symbolizer -e $library --functions=short < address \
// RUN:   | FileCheck %s -DDIRECTORY=%t || exit 1; done; done

// RUN: llvm-dwarfdump --verify object.so

// Every function of each copy can be unwound.
// RUN: for library in object.so assembly.so; do \
// RUN:   llvm-dwarfdump --eh-frame $library > frames; \
// RUN:   for start in $(llvm-nm $library | awk '/count/ {print substr($1, 9)}'); do \
// RUN:     grep -q "FDE .* pc=$start" frames || exit 1; done; done

// Lines change no code.
// RUN: %{compile} --emit=object -o with.o
// RUN: %{compile} --emit=object -g0 -o without.o
// RUN: llvm-objdump -dr with.o | tail -n +3 > with
// RUN: llvm-objdump -dr without.o | tail -n +3 | diff - with
// RUN: llvm-readelf -S without.o | not grep debug

// Bytecode keeps the places of its source.
// RUN: tpal-opt src/lines.mlir --emit-bytecode -o lines.mlirbc
// RUN: tpal-compile lines.mlirbc --emit=llvm -o lines.ll
// RUN: opt -passes=verify -disable-output lines.ll 2>&1 | count 0
// RUN: FileCheck %s --check-prefix=IR -DDIRECTORY=%t < lines.ll
// IR-DAG: !DIFile(filename: "src/lines.mlir", directory: "[[DIRECTORY]]")

func.func private @bits(%x: i64) -> i64 {
  // CHECK:      {{^}}bits
  // CHECK-NEXT: [[DIRECTORY]]/src/lines.mlir:[[@LINE+1]]:8
  %n = math.ctpop %x : i64
  return %n : i64
}

func.func @count(%x: memref<?xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi64>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %word = memref.load %x[%i] : memref<?xi64>
    // CHECK-NEXT: {{^}}count
    // CHECK-NEXT: [[DIRECTORY]]/src/lines.mlir:[[@LINE+1]]:13
    %bits = func.call @bits(%word) : (i64) -> i64
    memref.store %bits, %x[%i] : memref<?xi64>
  }
  return
}

// A front end's own places: fused, inlined from another file, and missing.
// IR-DAG: [[HOST:![0-9]+]] = distinct !DISubprogram(name: "generated", {{.*}} line: 10,
// IR-DAG: [[CALL:![0-9]+]] = !DILocation(line: 12, column: 5, scope: [[HOST]])
// IR-DAG: !DILocation(line: 11, column: 3, scope: [[HOST]])
// IR-DAG: !DIFile(filename: "library.py"
// IR-DAG: [[HELPER:![0-9]+]] = distinct !DISubprogram(name: "helper"
// IR-DAG: !DILocation(line: 70, column: 1, scope: [[HELPER]], inlinedAt: [[CALL]])
func.func private @external(i64)
func.func @generated(%x: i64) {
  %y = arith.muli %x, %x : i64 loc(fused["model.py":11:3, "model.py":99:1])
  %z = arith.xori %y, %x : i64
      loc(callsite("helper"("library.py":70:1) at "model.py":12:5))
  func.call @external(%z) : (i64) -> () loc(unknown)
  return loc(unknown)
} loc("model.py":10:1)
