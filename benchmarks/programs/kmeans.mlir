// Lloyd's k-means in the shape of Rodinia's: 5 clusters of points with 34
// features, until no point changes cluster. Features and centres are whole
// numbers, so every order of addition gives the same clusters. Input: the
// number of points, and the most rounds.

!points = memref<?x34xi32>
!centres = memref<5x34xi32>
!labels = memref<?xi32>
!sums = vector<5x34xi32>
!sizes = vector<5xi32>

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
      // Upstream's OpenMP lowering knows a minimum only in this form.
      %is_left = arith.cmpi slt, %left, %right : i32
      %less = arith.select %is_left, %left, %right : i32
      scf.reduce.return %less : i32
    }
  }
  %label = arith.andi %best, %cluster_mask : i32
  return %label : i32
}

// Labels a point, and adds it to its cluster's row in place. Returns 1 if its
// label changed, else 0.
func.func private @assign_point(%points: !points, %i: index, %centres: !centres,
                                %labels: !labels, %sums: !centres,
                                %sizes: memref<5xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %features = arith.constant 34 : index
  %one = arith.constant 1 : i32
  %label = call @nearest(%points, %i, %centres)
      : (!points, index, !centres) -> i32
  %old_label = memref.load %labels[%i] : !labels
  memref.store %label, %labels[%i] : !labels

  %cluster = arith.index_castui %label : i32 to index
  %size = memref.load %sizes[%cluster] : memref<5xi32>
  %larger = arith.addi %size, %one : i32
  memref.store %larger, %sizes[%cluster] : memref<5xi32>
  scf.parallel (%f) = (%c0) to (%features) step (%c1) {
    %own = memref.load %points[%i, %f] : !points
    %sum = memref.load %sums[%cluster, %f] : !centres
    %greater = arith.addi %sum, %own : i32
    memref.store %greater, %sums[%cluster, %f] : !centres
  }
  %differs = arith.cmpi ne, %label, %old_label : i32
  %change = arith.extui %differs : i1 to i32
  return %change : i32
}

// Returns each cluster's sum and size, and how many labels changed. The peers
// update a table per thread in place. scf.reduce combines only values, so here
// the table belongs to a block of points.
func.func private @assign(%points: !points, %centres: !centres,
                          %labels: !labels) -> (!sums, !sizes, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %block = arith.constant 1024 : index
  %zero = arith.constant 0 : i32
  %no_sums = arith.constant dense<0> : !sums
  %no_sizes = arith.constant dense<0> : !sizes
  %n = memref.dim %points, %c0 : !points
  %sums, %sizes, %changes = scf.parallel (%first) = (%c0) to (%n) step (%block)
      init (%no_sums, %no_sizes, %zero) -> (!sums, !sizes, i32) {
    %own_sums = memref.alloca() : !centres
    %own_sizes = memref.alloca() : memref<5xi32>
    vector.transfer_write %no_sums, %own_sums[%c0, %c0] : !sums, !centres
    vector.store %no_sizes, %own_sizes[%c0] : memref<5xi32>, !sizes
    %beyond = arith.addi %first, %block : index
    %end = arith.minsi %beyond, %n : index
    %change = scf.for %i = %first to %end step %c1
        iter_args(%count = %zero) -> i32 {
      %one_more = func.call @assign_point(%points, %i, %centres, %labels,
                                          %own_sums, %own_sizes)
          : (!points, index, !centres, !labels, !centres, memref<5xi32>) -> i32
      %next = arith.addi %count, %one_more : i32
      scf.yield %next : i32
    }
    %table = vector.transfer_read %own_sums[%c0, %c0], %zero : !centres, !sums
    %members = vector.load %own_sizes[%c0] : memref<5xi32>, !sizes
    scf.reduce(%table, %members, %change : !sums, !sizes, i32) {
    ^bb0(%left: !sums, %right: !sums):
      %both = arith.addi %left, %right : !sums
      scf.reduce.return %both : !sums
    }, {
    ^bb0(%left: !sizes, %right: !sizes):
      %both = arith.addi %left, %right : !sizes
      scf.reduce.return %both : !sizes
    }, {
    ^bb0(%left: i32, %right: i32):
      %both = arith.addi %left, %right : i32
      scf.reduce.return %both : i32
    }
  }
  return %sums, %sizes, %changes : !sums, !sizes, i32
}

// Moves each centre to its cluster's mean, rounded down, or to the origin if
// the cluster is empty.
func.func private @recentre(%centres: !centres, %sums: !sums, %sizes: !sizes) {
  %c0 = arith.constant 0 : index
  %ones = arith.constant dense<1> : !sizes
  %nonzero = arith.maxui %sizes, %ones : !sizes
  %columns = vector.broadcast %nonzero : !sizes to vector<34x5xi32>
  %divisors = vector.transpose %columns, [1, 0] : vector<34x5xi32> to !sums
  %means = arith.divui %sums, %divisors : !sums
  %row_major = vector.shape_cast %means : !sums to vector<170xi32>
  %flat = memref.collapse_shape %centres [[0, 1]]
      : !centres into memref<170xi32>
  vector.store %row_major, %flat[%c0] : memref<170xi32>, vector<170xi32>
  return
}

func.func @kernel(%points: !points, %centres: !centres, %labels: !labels,
                  %most_rounds: index)
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  scf.while (%round = %c0) : (index) -> index {
    %sums, %sizes, %changes = func.call @assign(%points, %centres, %labels)
        : (!points, !centres, !labels) -> (!sums, !sizes, i32)
    func.call @recentre(%centres, %sums, %sizes)
        : (!centres, !sums, !sizes) -> ()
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
