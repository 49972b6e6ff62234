//===- FFT.h - The fast Fourier transform -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_FFT_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_FFT_H

#include "Driver.h"

EXTERN_C_BEGIN

typedef struct {
  double re, im;
} Complex;

static inline void deal(const Complex *__restrict from, Complex *__restrict to,
                        int64_t half, int64_t k) {
  to[k] = from[2 * k];
  to[half + k] = from[2 * k + 1];
}

static inline void butterfly(const Complex *__restrict from,
                             Complex *__restrict to,
                             const Complex *__restrict twiddles, int64_t half,
                             int64_t k) {
  Complex even = from[k], odd = from[half + k], twiddle = twiddles[half + k];
  Complex turned = {odd.re * twiddle.re - odd.im * twiddle.im,
                    odd.im * twiddle.re + odd.re * twiddle.im};
  to[k].re = even.re + turned.re;
  to[k].im = even.im + turned.im;
  to[half + k].re = even.re - turned.re;
  to[half + k].im = even.im - turned.im;
}

void kernel(Complex *points, Complex *spectrum, int64_t n,
            const Complex *twiddles);
void serialTransform(Complex *__restrict from, Complex *__restrict to,
                     int64_t n, const Complex *__restrict twiddles);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_FFT_H
