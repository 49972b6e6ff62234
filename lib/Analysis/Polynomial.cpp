//===- Polynomial.cpp - Integer polynomials -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Analysis/Polynomial.h"

#include "llvm/ADT/STLExtras.h"

using namespace mlir;
using namespace mlir::tpal;

using llvm::DynamicAPInt;

Polynomial Polynomial::of(Symbol symbol) {
  Polynomial polynomial;
  polynomial.add({symbol}, DynamicAPInt(1));
  return polynomial;
}

void Polynomial::add(Monomial monomial, const DynamicAPInt &coefficient) {
  llvm::sort(monomial);
  DynamicAPInt &sum = terms[monomial];
  sum += coefficient;
  if (sum == 0)
    terms.erase(monomial);
}

std::optional<int64_t> Polynomial::getConstant() const {
  if (terms.empty())
    return 0;
  const DynamicAPInt &value = terms.begin()->second;
  if (getDegree() != 0 || value < INT64_MIN || value > INT64_MAX)
    return std::nullopt;
  return static_cast<int64_t>(value);
}

bool Polynomial::mentions(function_ref<bool(Symbol)> matches) const {
  return llvm::any_of(terms, [&](const auto &term) {
    return llvm::any_of(term.first, matches);
  });
}

/// Returns `dividend` without the symbols of `divisor`, if it has them all.
static std::optional<Monomial> divide(const Monomial &dividend,
                                      const Monomial &divisor) {
  Monomial quotient;
  std::set_difference(dividend.begin(), dividend.end(), divisor.begin(),
                      divisor.end(), std::back_inserter(quotient));
  if (quotient.size() + divisor.size() != dividend.size())
    return std::nullopt;
  return quotient;
}

Polynomial Polynomial::getCoefficient(Symbol symbol) const {
  return divide(of(symbol)).first;
}

std::pair<Polynomial, Polynomial>
Polynomial::divide(const Polynomial &divisor) const {
  const auto &[leading, factor] = *divisor.terms.rbegin();
  Polynomial quotient, remainder, rest = *this;
  while (!rest.terms.empty()) {
    auto [monomial, coefficient] = *rest.terms.rbegin();
    std::optional<Monomial> ratio = ::divide(monomial, leading);
    Polynomial term;
    if (ratio && coefficient % factor == 0) {
      term.add(*ratio, coefficient / factor);
      quotient = quotient + term;
      rest = rest - term * divisor;
    } else {
      term.add(monomial, coefficient);
      remainder = remainder + term;
      rest = rest - term;
    }
  }
  return {quotient, remainder};
}

Polynomial tpal::operator+(Polynomial lhs, const Polynomial &rhs) {
  for (const auto &[monomial, coefficient] : rhs.terms)
    lhs.add(monomial, coefficient);
  return lhs;
}

Polynomial tpal::operator*(const Polynomial &lhs, const Polynomial &rhs) {
  Polynomial product;
  for (const auto &[left, leftFactor] : lhs.terms) {
    for (const auto &[right, rightFactor] : rhs.terms) {
      Monomial both = left;
      both.append(right);
      product.add(both, leftFactor * rightFactor);
    }
  }
  return product;
}
