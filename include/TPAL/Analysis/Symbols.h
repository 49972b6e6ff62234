//===- Symbols.h - What is known of unknown integers ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_ANALYSIS_SYMBOLS_H
#define TPAL_ANALYSIS_SYMBOLS_H

#include "TPAL/Analysis/Polynomial.h"
#include "mlir/IR/Value.h"
#include "llvm/ADT/SetVector.h"

#include <deque>

namespace mlir::tpal {

struct CallContext;

/// Polynomials, none of which is negative.
using Facts = SmallVector<Polynomial, 0>;

inline void addEquality(Facts &facts, const Polynomial &zero) {
  facts.append({zero, 0 - zero});
}

/// The symbols of one parallel op, which is called the *scope*. Each of its
/// iterations or branches is a *part*. A symbol that may differ between parts
/// has a *twin*, which stands for its value in a second part.
class Symbols {
public:
  struct Meaning {
    bool varies = false;
    /// Whether it counts iterations or elements, of which there may be many.
    bool counts = false;
    /// The integer that it is, or the memref whose `dim` it is. May be null.
    Value value = nullptr;
    std::optional<unsigned> dim = std::nullopt;
    /// The calls that lead from the scope to `value`.
    const CallContext *context = nullptr;
    /// Whether `value` can be used just ahead of the scope.
    bool isAvailable = false;
    /// What holds wherever it has a value.
    Facts facts = {};
    /// Set if it is what wrapping adds to an index: nothing, unless the index
    /// is negative. These are the index, and what is known where it is wrapped.
    std::optional<std::pair<Polynomial, Facts>> unwrapped = std::nullopt;
    /// If it is a minimum, what of.
    Facts candidates = {};
  };

  Symbol add(Meaning meaning) {
    meanings.push_back(std::move(meaning));
    return 2 * (meanings.size() - 1);
  }
  Meaning &operator[](Symbol symbol) { return meanings[symbol / 2]; }
  const Meaning &operator[](Symbol symbol) const {
    return meanings[symbol / 2];
  }

  static bool isTwin(Symbol symbol) { return symbol % 2; }
  Polynomial getTwin(const Polynomial &polynomial) const;
  bool varies(const Polynomial &polynomial) const;

  /// Adds the facts of all symbols that `facts` mention, and returns those.
  SetVector<Symbol> complete(Facts &facts) const;

  /// Whether no integers satisfy `facts`. Each product counts as an unknown of
  /// its own, so this may miss a contradiction.
  bool areContradictory(Facts facts) const;
  bool imply(Facts facts, const Polynomial &notNegative) const;

  /// Returns what `facts` imply of the symbols that are available.
  Facts project(Facts facts) const;

private:
  std::deque<Meaning> meanings;
};

} // namespace mlir::tpal

#endif // TPAL_ANALYSIS_SYMBOLS_H
