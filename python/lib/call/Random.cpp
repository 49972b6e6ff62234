//===- Random.cpp - The C functions behind random numbers -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Random.h"

#include "NumPy.h"

#include <cmath>
#include <map>
#include <numpy/random/bitgen.h>

using namespace mlir::tpal::python;

namespace {
/// A source of random numbers. `tpal._streams` has the same fields.
struct Stream {
  enum class Kind : int64_t { Other, Split, Mersenne };

  // NOLINTNEXTLINE(readability-make-member-function-const)
  double uniform() { return generator.next_double(generator.state); }

  bitgen_t generator;
  Kind kind;
  uint64_t counter;
  int64_t hasGauss;
  double gauss;
};

/// The state of NumPy's MT19937.
struct Mersenne {
  static constexpr uint32_t kWords = 624;
  uint32_t key[kWords];
  int position;
};
} // namespace

/// SplitMix64, which kernels also have inline.
static uint64_t drawSplit(void *counter) {
  uint64_t bits = *static_cast<uint64_t *>(counter) += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

/// Makes a stream that has been split off fit for the other functions.
static void prepare(Stream *stream) {
  stream->generator = {
      &stream->counter, drawSplit,
      [](void *state) { return static_cast<uint32_t>(drawSplit(state) >> 32); },
      [](void *state) {
        return static_cast<double>(drawSplit(state) >> 11) * 0x1p-53;
      },
      drawSplit};
}

static uint64_t drawKey(Stream *stream) {
  return stream->kind == Stream::Kind::Split
             ? drawSplit(&stream->counter)
             : stream->generator.next_uint64(stream->generator.state);
}

static uint64_t drawWord(Stream *stream) {
  return stream->generator.next_uint32(stream->generator.state);
}

static void seedWithWord(Mersenne &state, uint32_t word) {
  for (uint32_t index = 0; index < Mersenne::kWords; ++index) {
    state.key[index] = word;
    word = 1812433253 * (word ^ word >> 30) + index + 1;
  }
  state.position = Mersenne::kWords;
}

/// The Mersenne twister's `init_by_array`, for the words of `number`.
static void seedWithArray(Mersenne &state, uint64_t number) {
  seedWithWord(state, 19650218);
  uint32_t place = 1, *key = state.key;
  auto stir = [&](uint32_t factor, uint32_t addend) {
    key[place] =
        (key[place] ^ (key[place - 1] ^ key[place - 1] >> 30) * factor) +
        addend;
    if (++place == Mersenne::kWords) {
      key[0] = key[place - 1];
      place = 1;
    }
  };
  for (uint32_t step = 0; step < Mersenne::kWords; ++step) {
    uint32_t half = number >> 32 ? step % 2 : 0;
    stir(1664525, static_cast<uint32_t>(number >> 32 * half) + half);
  }
  for (uint32_t step = 1; step < Mersenne::kWords; ++step)
    stir(1566083941, -place);
  key[0] = 0x80000000;
}

/// As `np.random.seed`, or else as `random.seed`. Returns whether it can.
static int64_t seed(Stream *stream, uint64_t number, int64_t isPythons) {
  stream->hasGauss = 0;
  stream->gauss = 0;
  if (stream->kind != Stream::Kind::Mersenne) {
    stream->counter = drawSplit(&number);
    return stream->kind == Stream::Kind::Split;
  }
  auto &state = *static_cast<Mersenne *>(stream->generator.state);
  isPythons ? seedWithArray(state, number) : seedWithWord(state, number);
  return true;
}

// The distributions of `RandomState` that differ from those of `Generator`.
// NumPy has frozen their algorithms, but does not export them.

/// Marsaglia's polar method, which makes two at a time.
static double standardNormal(Stream *stream) {
  if (std::exchange(stream->hasGauss, 0))
    return std::exchange(stream->gauss, 0);
  while (true) {
    double x = 2 * stream->uniform() - 1;
    double y = 2 * stream->uniform() - 1;
    if (double square = x * x + y * y; square < 1 && square != 0) {
      double factor = std::sqrt(-2 * std::log(square) / square);
      stream->hasGauss = 1;
      stream->gauss = factor * x;
      return factor * y;
    }
  }
}

static double normal(Stream *stream, double mean, double deviation) {
  return mean + deviation * standardNormal(stream);
}

static double standardExponential(Stream *stream) {
  return -std::log(1 - stream->uniform());
}

/// By rejection: Marsaglia and Tsang's above 1.
static double standardGamma(Stream *stream, double shape) {
  if (shape == 0 || shape == 1)
    return shape == 0 ? 0 : standardExponential(stream);
  while (shape < 1) {
    double uniform = stream->uniform();
    double limit = standardExponential(stream);
    bool isTail = uniform > 1 - shape;
    double excess = isTail ? -std::log((1 - uniform) / shape) : 0;
    double drawn =
        std::pow(isTail ? 1 - shape + shape * excess : uniform, 1 / shape);
    if (drawn <= limit + excess)
      return drawn;
  }
  double scale = shape - 1.0 / 3, spread = 1 / std::sqrt(9 * scale);
  while (true) {
    double x = standardNormal(stream), root = 1 + spread * x;
    if (root <= 0)
      continue;
    double cube = root * root * root, uniform = stream->uniform();
    if (uniform < 1 - 0.0331 * (x * x) * (x * x) ||
        !(std::log(uniform) >=
          0.5 * x * x + scale * (1 - cube + std::log(cube))))
      return scale * cube;
  }
}

/// By Jöhnk's method for small parameters.
static double beta(Stream *stream, double a, double b) {
  while (a <= 1 && b <= 1) {
    double u = stream->uniform();
    double v = stream->uniform();
    double x = std::pow(u, 1 / a), y = std::pow(v, 1 / b);
    if (x + y > 1)
      continue;
    if (x + y > 0)
      return x / (x + y);
    double logX = std::log(u) / a, logY = std::log(v) / b;
    double most = std::max(logX, logY);
    return std::exp(logX - most -
                    std::log(std::exp(logX - most) + std::exp(logY - most)));
  }
  double first = standardGamma(stream, a);
  return first / (first + standardGamma(stream, b));
}

static double chiSquare(Stream *stream, double freedom) {
  return 2 * standardGamma(stream, freedom / 2);
}

static double wald(Stream *stream, double mean, double scale) {
  double x = standardNormal(stream), y = mean * x * x;
  double root =
      mean + mean / (2 * scale) * (y - std::sqrt(4 * scale * y + y * y));
  return stream->uniform() <= mean / (mean + root) ? root : mean * mean / root;
}

template <typename Function>
static uintptr_t addressOf(Function function) {
  return reinterpret_cast<uintptr_t>(+function);
}

uintptr_t mlir::tpal::python::findRandomFunction(std::string_view name) {
  static const std::map<std::string_view, uintptr_t> functions{
      {"prepare", addressOf(prepare)},
      {"draw_key", addressOf(drawKey)},
      {"draw_word", addressOf(drawWord)},
      {"seed", addressOf(seed)},
      {"beta", addressOf(beta)},
      {"chisquare", addressOf(chiSquare)},
      {"normal", addressOf(normal)},
      {"standard_exponential", addressOf(standardExponential)},
      {"standard_gamma", addressOf(standardGamma)},
      {"standard_normal", addressOf(standardNormal)},
      {"wald", addressOf(wald)},
      {"exponential", addressOf([](Stream *stream, double scale) {
         return scale * standardExponential(stream);
       })},
      {"f", addressOf([](Stream *stream, double above, double below) {
         double numerator = chiSquare(stream, above) * below;
         return numerator / (chiSquare(stream, below) * above);
       })},
      {"gamma", addressOf([](Stream *stream, double shape, double scale) {
         return scale * standardGamma(stream, shape);
       })},
      {"lognormal", addressOf([](Stream *stream, double mean, double sigma) {
         return std::exp(normal(stream, mean, sigma));
       })},
      {"pareto", addressOf([](Stream *stream, double a) {
         return std::exp(standardExponential(stream) / a) - 1;
       })},
      {"power", addressOf([](Stream *stream, double a) {
         return std::pow(1 - std::exp(-standardExponential(stream)), 1 / a);
       })},
      {"rayleigh", addressOf([](Stream *stream, double mode) {
         return mode * std::sqrt(-2 * std::log1p(-stream->uniform()));
       })},
      {"standard_cauchy", addressOf([](Stream *stream) {
         double numerator = standardNormal(stream);
         return numerator / standardNormal(stream);
       })},
      {"standard_t", addressOf([](Stream *stream, double freedom) {
         double numerator = std::sqrt(freedom / 2) * standardNormal(stream);
         return numerator / std::sqrt(standardGamma(stream, freedom / 2));
       })},
      {"weibull", addressOf([](Stream *stream, double a) {
         return a == 0 ? 0 : std::pow(standardExponential(stream), 1 / a);
       })}};
  auto found = functions.find(name);
  return found == functions.end() ? 0 : found->second;
}
