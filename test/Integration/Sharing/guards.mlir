// RUN: tpal-compile %s -o %t --max-strip=1
// DEFINE: %{run} = env TPAL_NUM_THREADS=2 TPAL_HEARTBEAT=steal:1 TPAL_STATS=1
// RUN: for pitch in 50 -50 77; do %{run} PITCH=$pitch %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=APART || exit 1; done
// RUN: for pitch in 49 -49 0 -1; do %{run} PITCH=$pitch %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MEET || exit 1; done

// A test at run time lets a beat promote just if the rows lie apart.

// APART: promotions={{[1-9]}}
// MEET:  promotions=0

llvm.mlir.global private constant @name("PITCH\00")
llvm.func @getenv(!llvm.ptr) -> !llvm.ptr
llvm.func @atol(!llvm.ptr) -> i64

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %columns = arith.constant 50 : index
  %rows = arith.constant 200 : index
  %middle = arith.constant 20000 : index
  %name = llvm.mlir.addressof @name : !llvm.ptr
  %text = llvm.call @getenv(%name) : (!llvm.ptr) -> !llvm.ptr
  %number = llvm.call @atol(%text) : (!llvm.ptr) -> i64
  %pitch = arith.index_cast %number : i64 to index
  %a = memref.alloc() : memref<40000xindex>
  scf.for %i = %c0 to %rows step %c1 {
    tpal.wanted
    %row = arith.muli %i, %pitch : index
    %start = arith.addi %middle, %row : index
    scf.for %j = %c0 to %columns step %c1 {
      %k = arith.addi %start, %j : index
      memref.store %i, %a[%k] : memref<40000xindex>
    }
  }
  %x = memref.load %a[%middle] : memref<40000xindex>
  vector.print %x : index
  memref.dealloc %a : memref<40000xindex>
  return
}
