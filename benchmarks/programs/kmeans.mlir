// Lloyd's k-means in the shape of Rodinia's: 5 clusters of points with 34
// features, until no point changes cluster. Features and centres are whole
// numbers, so every order of addition gives the same clusters. Input: the
// number of points, and the most rounds.

!points = memref<?x34xi32>
!centres = memref<5x34xi32>
!labels = memref<?xi32>
!sizes = memref<5xi32>

// Of centres that are equally near, the first.
func.func private @nearest(%points: !points, %i: index, %centres: !centres)
    -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %clusters = arith.constant 5 : index
  %features = arith.constant 34 : index
  %zero = arith.constant 0 : i32
  %cluster_bits = arith.constant 3 : i32
  %cluster_mask = arith.constant 7 : i32
  %worst = arith.constant 0x7FFFFFFF : i32
  %best = scf.parallel (%c) = (%c0) to (%clusters) step (%c1)
      init (%worst) -> i32 {
    %distance = scf.parallel (%f) = (%c0) to (%features) step (%c1)
        init (%zero) -> i32 {
      %own = memref.load %points[%i, %f] : !points
      %central = memref.load %centres[%c, %f] : !centres
      %gap = arith.subi %own, %central : i32
      %square = arith.muli %gap, %gap : i32
      scf.reduce(%square : i32) {
      ^bb0(%left: i32, %right: i32):
        %both = arith.addi %left, %right : i32
        scf.reduce.return %both : i32
      }
    }
    // The cluster rides in the low bits, so a minimum finds it.
    %cluster = arith.index_cast %c : index to i32
    %shifted = arith.shli %distance, %cluster_bits : i32
    %rank = arith.ori %shifted, %cluster : i32
    scf.reduce(%rank : i32) {
    ^bb0(%left: i32, %right: i32):
      %less = arith.minsi %left, %right : i32
      scf.reduce.return %less : i32
    }
  }
  %label = arith.andi %best, %cluster_mask : i32
  return %label : i32
}

// Labels each point, and adds it to its cluster's sum and size. Returns how many
// labels changed.
func.func private @assign(%points: !points, %centres: !centres, %labels: !labels,
                          %sums: !centres, %sizes: !sizes) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %features = arith.constant 34 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %n = memref.dim %points, %c0 : !points
  %changes = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero) -> i32 {
    %label = func.call @nearest(%points, %i, %centres)
        : (!points, index, !centres) -> i32
    %old_label = memref.load %labels[%i] : !labels
    memref.store %label, %labels[%i] : !labels
    %cluster = arith.index_castui %label : i32 to index
    tpal.update %one, %sizes[%cluster] : !sizes by arith.addi
    scf.parallel (%f) = (%c0) to (%features) step (%c1) {
      %own = memref.load %points[%i, %f] : !points
      tpal.update %own, %sums[%cluster, %f] : !centres by arith.addi
    }
    %differs = arith.cmpi ne, %label, %old_label : i32
    %change = arith.extui %differs : i1 to i32
    scf.reduce(%change : i32) {
    ^bb0(%left: i32, %right: i32):
      %both = arith.addi %left, %right : i32
      scf.reduce.return %both : i32
    }
  }
  return %changes : i32
}

// Moves each centre to its cluster's mean, rounded down, or to the origin if
// the cluster is empty.
func.func private @recentre(%centres: !centres, %sums: !centres, %sizes: !sizes) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %clusters = arith.constant 5 : index
  %features = arith.constant 34 : index
  %one = arith.constant 1 : i32
  scf.parallel (%c, %f) = (%c0, %c0) to (%clusters, %features) step (%c1, %c1) {
    %size = memref.load %sizes[%c] : !sizes
    %divisor = arith.maxui %size, %one : i32
    %sum = memref.load %sums[%c, %f] : !centres
    %mean = arith.divui %sum, %divisor : i32
    memref.store %mean, %centres[%c, %f] : !centres
  }
  return
}

func.func @kernel(%points: !points, %centres: !centres, %labels: !labels,
                  %most_rounds: index)
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %sums = memref.alloca() : !centres
  %sizes = memref.alloca() : !sizes
  scf.while (%round = %c0) : (index) -> index {
    linalg.fill ins(%zero : i32) outs(%sums : !centres)
    linalg.fill ins(%zero : i32) outs(%sizes : !sizes)
    %changes = func.call @assign(%points, %centres, %labels, %sums, %sizes)
        : (!points, !centres, !labels, !centres, !sizes) -> i32
    func.call @recentre(%centres, %sums, %sizes) : (!centres, !centres, !sizes) -> ()
    %done = arith.addi %round, %c1 : index
    %is_moving = arith.cmpi ne, %changes, %zero : i32
    %has_rounds = arith.cmpi slt, %done, %most_rounds : index
    %go_on = arith.andi %is_moving, %has_rounds : i1
    scf.condition(%go_on) %done : index
  } do {
  ^bb0(%done: index):
    scf.yield %done : index
  }
  return
}

// Features are uniform below 256. The centres start as the first points.
func.func private @draw(%features: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %bound = arith.constant 256 : index
  %n = memref.dim %features, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %number = func.call @random_below(%i, %bound) : (index, index) -> index
    %feature = arith.index_cast %number : index to i32
    memref.store %feature, %features[%i] : memref<?xi32>
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %unlabelled = arith.constant -1 : i32
  %n = call @read_size() : () -> index
  %most_rounds = call @read_size() : () -> index
  %points = memref.alloc(%n) {alignment = 64} : !points
  %centres = memref.alloc() {alignment = 64} : !centres
  %labels = memref.alloc(%n) {alignment = 64} : !labels
  %flat_points = memref.collapse_shape %points [[0, 1]]
      : !points into memref<?xi32>
  %collapsed = memref.collapse_shape %centres [[0, 1]]
      : !centres into memref<170xi32>
  %flat_centres = memref.cast %collapsed : memref<170xi32> to memref<?xi32>
  call @draw(%flat_points) : (memref<?xi32>) -> ()

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    func.call @draw(%flat_centres) : (memref<?xi32>) -> ()
    scf.for %i = %c0 to %n step %c1 {
      memref.store %unlabelled, %labels[%i] : !labels
    }
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%points, %centres, %labels, %most_rounds)
        : (!points, !centres, !labels, index) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %of_labels = func.call @checksum_integers(%labels) : (!labels) -> i64
    %of_centres = func.call @checksum_integers(%flat_centres)
        : (memref<?xi32>) -> i64
    %checksum = arith.addi %of_labels, %of_centres : i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
