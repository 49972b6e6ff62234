//===- Polynomial.h - Integer polynomials -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_ANALYSIS_POLYNOMIAL_H
#define TPAL_ANALYSIS_POLYNOMIAL_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/DynamicAPInt.h"
#include "llvm/ADT/SmallVector.h"

#include <map>

namespace mlir::tpal {

/// An unknown integer.
using Symbol = unsigned;

/// A product of symbols, sorted.
using Monomial = SmallVector<Symbol, 2>;

/// An affine expression would not hold `i * n + j`.
class Polynomial {
  struct ByDegree {
    bool operator()(const Monomial &lhs, const Monomial &rhs) const {
      return lhs.size() != rhs.size() ? lhs.size() < rhs.size() : lhs < rhs;
    }
  };

public:
  using Terms = std::map<Monomial, llvm::DynamicAPInt, ByDegree>;

  Polynomial(int64_t constant = 0) { add({}, llvm::DynamicAPInt(constant)); }
  static Polynomial of(Symbol symbol);

  void add(Monomial monomial, const llvm::DynamicAPInt &coefficient);

  /// None has a coefficient of zero.
  const Terms &getTerms() const { return terms; }
  size_t getDegree() const {
    return terms.empty() ? 0 : terms.rbegin()->first.size();
  }
  std::optional<int64_t> getConstant() const;
  bool mentions(function_ref<bool(Symbol)> matches) const;

  /// Returns the sum of the terms that hold `symbol`, each divided by it.
  Polynomial getCoefficient(Symbol symbol) const;

  /// Returns the quotient and the remainder. `divisor` must not be zero.
  std::pair<Polynomial, Polynomial> divide(const Polynomial &divisor) const;

  friend Polynomial operator+(Polynomial lhs, const Polynomial &rhs);
  friend Polynomial operator*(const Polynomial &lhs, const Polynomial &rhs);
  friend Polynomial operator-(const Polynomial &lhs, const Polynomial &rhs) {
    return lhs + rhs * -1;
  }
  friend bool operator==(const Polynomial &lhs, const Polynomial &rhs) {
    return lhs.terms == rhs.terms;
  }
  friend bool operator<(const Polynomial &lhs, const Polynomial &rhs) {
    return lhs.terms < rhs.terms;
  }

private:
  Terms terms;
};

Polynomial operator+(Polynomial lhs, const Polynomial &rhs);
Polynomial operator*(const Polynomial &lhs, const Polynomial &rhs);

} // namespace mlir::tpal

#endif // TPAL_ANALYSIS_POLYNOMIAL_H
