// A program may bring debug information. The functions that are outlined or
// copied from it get scopes of their own.

// RUN: tpal-compile %s --emit=llvm -o %t.ll
// RUN: opt -passes=verify -disable-output %t.ll 2>&1 | count 0
// RUN: FileCheck %s < %t.ll
// RUN: tpal-compile %s --emit=object --prppt=rollforward -o %t.o
// RUN: llvm-dwarfdump --verify %t.o
// RUN: tpal-compile %s --emit=llvm -g0 -o - | not grep DISubprogram

// CHECK-DAG: !DISubprogram(name: "Fill"
// CHECK-DAG: !DISubprogram(name: "fill.loop0
// CHECK-DAG: !DILocation(line: 4, column: 5

#file = #llvm.di_file<"fill.f90" in "/work">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_Fortran95,
    file = #file, isOptimized = true, emissionKind = Full>
#fill = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, scope = #file,
    name = "Fill", file = #file, line = 1, subprogramFlags = Definition,
    type = #llvm.di_subroutine_type<>>
#counter = #llvm.di_local_variable<scope = #fill, name = "i", file = #file, line = 3,
    type = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "integer",
                               sizeInBits = 64, encoding = DW_ATE_signed>>
#start = loc(fused<#fill>["fill.f90":1:1])
#loop = loc(fused<#fill>["fill.f90":3:3])
#body = loc(fused<#fill>["fill.f90":4:5])

func.func @fill(%x: memref<?xi64>) {
  %c0 = arith.constant 0 : index loc(#loop)
  %c1 = arith.constant 1 : index loc(#loop)
  %n = memref.dim %x, %c0 : memref<?xi64> loc(#loop)
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %value = arith.index_cast %i : index to i64 loc(#body)
    llvm.intr.dbg.value #counter = %value : i64 loc(#body)
    memref.store %value, %x[%i] : memref<?xi64> loc(#body)
  } loc(#loop)
  return loc(#start)
} loc(#start)
