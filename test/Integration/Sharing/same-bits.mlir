// RUN: tpal-run %s --serial > %t.serial
// RUN: FileCheck %s < %t.serial
// RUN: tpal-compile %s -o %t
// DEFINE: %{run} = %t
// DEFINE: %{same} = TPAL_STATS=1 %{run} 2> %t.stats | diff - %t.serial \
// DEFINE:   && grep -q 'promotions=[1-9]' %t.stats
// RUN: env TPAL_NUM_THREADS=1 TPAL_HEARTBEAT=every:1 %{same}
// RUN: env TPAL_NUM_THREADS=2 TPAL_HEARTBEAT=steal:1 %{same}
// RUN: env TPAL_NUM_THREADS=8 TPAL_HEARTBEAT=random:2 %{same}
// REDEFINE: %{run} = tpal-run %s --max-strip=3 --prppt=poll
// RUN: env TPAL_NUM_THREADS=3 TPAL_HEARTBEAT=random:3 %{same}

// Float reductions and scans have the same bits under every schedule.

func.func private @term(%i: index) -> f64 {
  %one = arith.constant 1.0 : f64
  %whole = arith.index_cast %i : index to i64
  %x = arith.sitofp %whole : i64 to f64
  %y = arith.divf %one, %x : f64
  return %y : f64
}

func.func private @show(%x: f64) {
  %bits = arith.bitcast %x : f64 to i64
  vector.print %bits : i64
  return
}

func.func private @harmonic(%n: index) -> f64 attributes {no_inline} {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %sum = scf.parallel (%i) = (%c1) to (%n) step (%c1) init (%zero) -> f64 {
    %x = func.call @term(%i) : (index) -> f64
    scf.reduce(%x : f64) {
    ^bb0(%a: f64, %b: f64):
      %c = arith.addf %a, %b : f64
      scf.reduce.return %c : f64
    }
  }
  return %sum : f64
}

// Multiplies `even`, `odd`, `even`, ...
func.func private @alternate(%even: f64, %odd: f64, %n: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f64
  %product = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%one) -> f64 {
    %is_odd = arith.index_cast %i : index to i1
    %x = arith.select %is_odd, %odd, %even : f64
    scf.reduce(%x : f64) {
    ^bb0(%a: f64, %b: f64):
      %c = arith.mulf %a, %b : f64
      scf.reduce.return %c : f64
    }
  }
  vector.print %product : f64
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %n = arith.constant 100003 : index
  %rows = arith.constant 700 : index

  // These are within a few units in the last place of the exact sums.
  // CHECK: 462299577651425205{{[0-9]$}}
  %flat = call @harmonic(%n) : (index) -> f64
  call @show(%flat) : (f64) -> ()

  // CHECK-NEXT: 466143142036450163{{[0-9]$}}
  %nested = scf.parallel (%i) = (%c0) to (%rows) step (%c1) init (%zero) -> f64 {
    %x = func.call @harmonic(%i) : (index) -> f64
    scf.reduce(%x : f64) {
    ^bb0(%a: f64, %b: f64):
      %c = arith.addf %a, %b : f64
      scf.reduce.return %c : f64
    }
  }
  call @show(%nested) : (f64) -> ()

  // CHECK-NEXT: 46229957765142520{{[0-9][0-9]$}}
  %cell = memref.alloca() : memref<f64>
  %sums = memref.alloc(%n) : memref<?xf64>
  memref.store %zero, %cell[] : memref<f64>
  scf.parallel (%i) = (%c1) to (%n) step (%c1) {
    %x = func.call @term(%i) : (index) -> f64
    %before, %after = tpal.scan %x, %cell[] : memref<f64> by arith.addf
    memref.store %after, %sums[%i] : memref<?xf64>
  }
  %last = arith.subi %n, %c1 : index
  %scanned = memref.load %sums[%last] : memref<?xf64>
  call @show(%scanned) : (f64) -> ()
  memref.dealloc %sums : memref<?xf64>

  // One after another, these would stall at 2^24.
  // CHECK-NEXT: 20000000
  %ones = tensor.empty() : tensor<4000x5000xf32>
  %one = arith.constant 1.0 : f32
  %start = arith.constant dense<0.0> : tensor<f32>
  %filled = linalg.fill ins(%one : f32) outs(%ones : tensor<4000x5000xf32>) -> tensor<4000x5000xf32>
  %reduced = linalg.reduce { arith.addf } ins(%filled : tensor<4000x5000xf32>)
      outs(%start : tensor<f32>) dimensions = [0, 1]
  %count = tensor.extract %reduced[] : tensor<f32>
  %whole = arith.fptosi %count : f32 to i64
  vector.print %whole : i64

  // In lanes, one partial product would overflow and another vanish.
  // CHECK-NEXT: {{^2$}}
  // CHECK-NEXT: {{^0$}}
  // CHECK-NEXT: {{^inf$}}
  %two = arith.constant 2.0 : f64
  %half = arith.constant 0.5 : f64
  call @alternate(%two, %half, %n) : (f64, f64, index) -> ()
  call @alternate(%two, %zero, %n) : (f64, f64, index) -> ()
  call @alternate(%two, %two, %n) : (f64, f64, index) -> ()
  return
}
