// Searches that end by a failure, in spaces whose size overflows an index.

// RUN: not tpal-run %s -e square 2>&1 | FileCheck %s
// RUN: not tpal-run %s -e square --max-strip=1 2>&1 | FileCheck %s
// RUN: not tpal-run %s -e all_numbers 2>&1 | FileCheck %s

// CHECK: assertion failed: found

func.func private @test(%number: index) {
  %mask = arith.constant 0xFFFFF : index
  %low = arith.andi %number, %mask : index
  %differs = arith.cmpi ne, %low, %mask : index
  cf.assert %differs, "found"
  return
}

func.func @square() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %side = arith.constant 0x10000000000 : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%side, %side) step (%c1, %c1) {
    func.call @test(%j) : (index) -> ()
  }
  return
}

func.func @all_numbers() {
  %c1 = arith.constant 1 : index
  %least = arith.constant -9223372036854775808 : index
  %most = arith.constant 0x7FFFFFFFFFFFFFFF : index
  scf.parallel (%i) = (%least) to (%most) step (%c1) {
    func.call @test(%i) : (index) -> ()
  }
  return
}
