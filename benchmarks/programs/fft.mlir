// The discrete Fourier transform, by Cooley and Tukey's recursion in radix 2.
// Dealing out the points, the two halves and the butterflies are each parallel,
// down to single points. Input: the base-2 logarithm of the number of points.

!complex = complex<f64>
!points = memref<?x!complex>

// Transforms %n points of %from, starting at %at, into the same range of %to,
// and overwrites them. Each half is made contiguous first, so that it fits a
// cache.
func.func private @transform(%from: !points, %to: !points, %at: index,
                             %n: index, %twiddles: !points) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %is_single = arith.cmpi eq, %n, %c1 : index
  scf.if %is_single {
    %point = memref.load %from[%at] : !points
    memref.store %point, %to[%at] : !points
  } else {
    %half = arith.shrui %n, %c1 : index
    %middle = arith.addi %at, %half : index
    scf.parallel (%k) = (%c0) to (%half) step (%c1) {
      %low = arith.addi %at, %k : index
      %high = arith.addi %middle, %k : index
      %even_place = arith.addi %low, %k : index
      %odd_place = arith.addi %even_place, %c1 : index
      %even = memref.load %from[%even_place] : !points
      %odd = memref.load %from[%odd_place] : !points
      memref.store %even, %to[%low] : !points
      memref.store %odd, %to[%high] : !points
    }
    tpal.par {
      func.call @transform(%to, %from, %at, %half, %twiddles)
          : (!points, !points, index, index, !points) -> ()
      tpal.yield
    }, {
      func.call @transform(%to, %from, %middle, %half, %twiddles)
          : (!points, !points, index, index, !points) -> ()
      tpal.yield
    }
    scf.parallel (%k) = (%c0) to (%half) step (%c1) {
      %low = arith.addi %at, %k : index
      %high = arith.addi %middle, %k : index
      %entry = arith.addi %half, %k : index
      %even = memref.load %from[%low] : !points
      %odd = memref.load %from[%high] : !points
      %twiddle = memref.load %twiddles[%entry] : !points
      %turned = complex.mul %odd, %twiddle : !complex
      %sum = complex.add %even, %turned : !complex
      %difference = complex.sub %even, %turned : !complex
      memref.store %sum, %to[%low] : !points
      memref.store %difference, %to[%high] : !points
    }
  }
  return
}

func.func @kernel(%points: !points, %spectrum: !points, %twiddles: !points)
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %n = memref.dim %points, %c0 : !points
  call @transform(%points, %spectrum, %c0, %n, %twiddles)
      : (!points, !points, index, index, !points) -> ()
  return
}

// The cosine and sine of pi k / n.
func.func private @direction(%k: index, %n: index) -> (f64, f64) {
  %pi = arith.constant 3.141592653589793 : f64
  %k_number = arith.index_cast %k : index to i64
  %n_number = arith.index_cast %n : index to i64
  %numerator = arith.sitofp %k_number : i64 to f64
  %denominator = arith.sitofp %n_number : i64 to f64
  %fraction = arith.divf %numerator, %denominator : f64
  %angle = arith.mulf %pi, %fraction : f64
  %cosine = math.cos %angle : f64
  %sine = math.sin %angle : f64
  return %cosine, %sine : f64, f64
}

// Entry half + k is exp(-i pi k / half), so each level reads a run of its own.
func.func private @plan(%levels: index, %twiddles: !points) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %level = %c0 to %levels step %c1 {
    %half = arith.shli %c1, %level : index
    scf.for %k = %c0 to %half step %c1 {
      %cosine, %sine = func.call @direction(%k, %half)
          : (index, index) -> (f64, f64)
      %minus_sine = arith.negf %sine : f64
      %twiddle = complex.create %cosine, %minus_sine : !complex
      %entry = arith.addi %half, %k : index
      memref.store %twiddle, %twiddles[%entry] : !points
    }
  }
  return
}

// The signal whose spectrum is 0, 1024, 2048, ...: point 0 is 512 (n - 1),
// point j is -512 (1 + i cot(pi j / n)), and point n - j is its conjugate.
func.func private @build_signal(%signal: !points) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c512 = arith.constant 512 : index
  %zero = arith.constant 0.0 : f64
  %re = arith.constant -512.0 : f64
  %n = memref.dim %signal, %c0 : !points
  %last = arith.subi %n, %c1 : index
  %mean = arith.muli %c512, %last : index
  %mean_number = arith.index_cast %mean : index to i64
  %mean_value = arith.sitofp %mean_number : i64 to f64
  %origin = complex.create %mean_value, %zero : !complex
  memref.store %origin, %signal[%c0] : !points
  %half = arith.shrui %n, %c1 : index
  %past_half = arith.addi %half, %c1 : index
  scf.for %j = %c1 to %past_half step %c1 {
    %cosine, %sine = func.call @direction(%j, %n) : (index, index) -> (f64, f64)
    %cotangent = arith.divf %cosine, %sine : f64
    %im = arith.mulf %re, %cotangent : f64
    %minus_im = arith.negf %im : f64
    %point = complex.create %re, %im : !complex
    %conjugate = complex.create %re, %minus_im : !complex
    %mirror = arith.subi %n, %j : index
    memref.store %point, %signal[%j] : !points
    memref.store %conjugate, %signal[%mirror] : !points
  }
  return
}

// Restores the input, and wipes the last run's spectrum.
func.func private @reset(%signal: !points, %points: !points,
                         %spectrum: !points) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %unwritten = complex.constant [-1.0, -1.0] : !complex
  %n = memref.dim %points, %c0 : !points
  scf.for %i = %c0 to %n step %c1 {
    %point = memref.load %signal[%i] : !points
    memref.store %point, %points[%i] : !points
    memref.store %unwritten, %spectrum[%i] : !points
  }
  return
}

// Of the real and imaginary parts in turn, each rounded to a whole number.
func.func private @checksum_points(%points: !points) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %n = memref.dim %points, %c0 : !points
  %checksum = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> i64 {
    %point = memref.load %points[%i] : !points
    %re = complex.re %point : !complex
    %im = complex.im %point : !complex
    %re_rounded = math.roundeven %re : f64
    %im_rounded = math.roundeven %im : f64
    %re_value = arith.fptosi %re_rounded : f64 to i64
    %im_value = arith.fptosi %im_rounded : f64 to i64
    %re_position = arith.addi %i, %i : index
    %im_position = arith.addi %re_position, %c1 : index
    %with_re = func.call @add_to_checksum(%sum, %re_position, %re_value)
        : (i64, index, i64) -> i64
    %with_both = func.call @add_to_checksum(%with_re, %im_position, %im_value)
        : (i64, index, i64) -> i64
    scf.yield %with_both : i64
  }
  return %checksum : i64
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %levels = call @read_size() : () -> index
  %n = arith.shli %c1, %levels : index
  %signal = memref.alloc(%n) {alignment = 64} : !points
  %points = memref.alloc(%n) {alignment = 64} : !points
  %spectrum = memref.alloc(%n) {alignment = 64} : !points
  %twiddles = memref.alloc(%n) {alignment = 64} : !points
  call @build_signal(%signal) : (!points) -> ()
  call @plan(%levels, %twiddles) : (index, !points) -> ()
  call @reset(%signal, %points, %spectrum) : (!points, !points, !points) -> ()

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    func.call @reset(%signal, %points, %spectrum)
        : (!points, !points, !points) -> ()
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%points, %spectrum, %twiddles)
        : (!points, !points, !points) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %checksum = func.call @checksum_points(%spectrum) : (!points) -> i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
