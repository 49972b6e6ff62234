// RUN: %run_everywhere %s

// Nine levels, each with bounds that depend on the level above.

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c13 = arith.constant 13 : index
  %k1 = arith.constant 1 : i64
  %k2 = arith.constant 2 : i64
  %k3 = arith.constant 3 : i64
  %k4 = arith.constant 4 : i64
  %k5 = arith.constant 5 : i64
  %k6 = arith.constant 6 : i64
  %k7 = arith.constant 7 : i64
  %k8 = arith.constant 8 : i64
  %k9 = arith.constant 9 : i64
  %r0 = scf.parallel (%i0) = (%c0) to (%c13) step (%c1) init (%k1) -> i64 {
    %r1 = scf.parallel (%i1) = (%i0) to (%c13) step (%c1) init (%k2) -> i64 {
      %r2 = scf.parallel (%i2) = (%i1) to (%c13) step (%c1) init (%k3) -> i64 {
        %r3 = scf.parallel (%i3) = (%i2) to (%c13) step (%c1) init (%k4) -> i64 {
          %r4 = scf.parallel (%i4) = (%i3) to (%c13) step (%c1) init (%k5) -> i64 {
            %r5 = scf.parallel (%i5) = (%i4) to (%c13) step (%c1) init (%k6) -> i64 {
              %r6 = scf.parallel (%i6) = (%i5) to (%c13) step (%c1) init (%k7) -> i64 {
                %r7 = scf.parallel (%i7) = (%i6) to (%c13) step (%c1) init (%k8) -> i64 {
                  %r8 = scf.parallel (%i8) = (%i7) to (%c13) step (%c1) init (%k9) -> i64 {
                    %key = arith.muli %i3, %i8 : index
                    %r9 = arith.index_cast %key : index to i64
                    scf.reduce(%r9 : i64) {
                    ^bb0(%lhs: i64, %rhs: i64):
                      %both = arith.addi %lhs, %rhs : i64
                      scf.reduce.return %both : i64
                    }
                  }
                  scf.reduce(%r8 : i64) {
                  ^bb0(%lhs: i64, %rhs: i64):
                    %both = arith.addi %lhs, %rhs : i64
                    scf.reduce.return %both : i64
                  }
                }
                scf.reduce(%r7 : i64) {
                ^bb0(%lhs: i64, %rhs: i64):
                  %both = arith.addi %lhs, %rhs : i64
                  scf.reduce.return %both : i64
                }
              }
              scf.reduce(%r6 : i64) {
              ^bb0(%lhs: i64, %rhs: i64):
                %both = arith.addi %lhs, %rhs : i64
                scf.reduce.return %both : i64
              }
            }
            scf.reduce(%r5 : i64) {
            ^bb0(%lhs: i64, %rhs: i64):
              %both = arith.addi %lhs, %rhs : i64
              scf.reduce.return %both : i64
            }
          }
          scf.reduce(%r4 : i64) {
          ^bb0(%lhs: i64, %rhs: i64):
            %both = arith.addi %lhs, %rhs : i64
            scf.reduce.return %both : i64
          }
        }
        scf.reduce(%r3 : i64) {
        ^bb0(%lhs: i64, %rhs: i64):
          %both = arith.addi %lhs, %rhs : i64
          scf.reduce.return %both : i64
        }
      }
      scf.reduce(%r2 : i64) {
      ^bb0(%lhs: i64, %rhs: i64):
        %both = arith.addi %lhs, %rhs : i64
        scf.reduce.return %both : i64
      }
    }
    scf.reduce(%r1 : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %both = arith.addi %lhs, %rhs : i64
      scf.reduce.return %both : i64
    }
  }
  vector.print %r0 : i64
  return
}

// CHECK:      17234634
