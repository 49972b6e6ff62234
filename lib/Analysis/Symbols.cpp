//===- Symbols.cpp - What is known of unknown integers --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Analysis/Symbols.h"

#include "mlir/Analysis/Presburger/IntegerRelation.h"
#include "mlir/Analysis/Presburger/Simplex.h"

#include <set>

using namespace mlir;
using namespace mlir::tpal;

using presburger::IntegerPolyhedron;

/// Eliminating an unknown may square the number of constraints.
constexpr unsigned kMaxConstraints = 128;
/// The search for an integer point can take time exponential in these.
constexpr unsigned kMaxIntegerUnknowns = 24;

Polynomial Symbols::getTwin(const Polynomial &polynomial) const {
  Polynomial twin;
  for (const auto &[monomial, coefficient] : polynomial.getTerms()) {
    Monomial twins;
    for (Symbol symbol : monomial)
      twins.push_back(symbol + (*this)[symbol].varies);
    twin.add(twins, coefficient);
  }
  return twin;
}

bool Symbols::varies(const Polynomial &polynomial) const {
  return polynomial.mentions([&](Symbol each) { return (*this)[each].varies; });
}

SetVector<Symbol> Symbols::complete(Facts &facts) const {
  SetVector<Symbol> mentioned;
  for (unsigned scanned = 0, added = 0; scanned < facts.size();) {
    for (const auto &term : facts[scanned++].getTerms())
      mentioned.insert_range(term.first);
    for (; added < mentioned.size(); ++added)
      for (const Polynomial &fact : (*this)[mentioned[added]].facts)
        facts.push_back(isTwin(mentioned[added]) ? getTwin(fact) : fact);
  }
  return mentioned;
}

/// Returns `facts` with an unknown for each of `columns`, which it fills in.
static IntegerPolyhedron linearize(const Facts &facts,
                                   SmallVectorImpl<Monomial> &columns) {
  std::set<Polynomial> unique(facts.begin(), facts.end());
  for (const Polynomial &fact : unique)
    for (const auto &term : fact.getTerms())
      if (!term.first.empty() && !llvm::is_contained(columns, term.first))
        columns.push_back(term.first);

  IntegerPolyhedron set(
      presburger::PresburgerSpace::getSetSpace(columns.size()));
  for (const Polynomial &fact : unique) {
    SmallVector<llvm::DynamicAPInt> row(columns.size() + 1);
    for (const auto &[monomial, coefficient] : fact.getTerms())
      row[llvm::find(columns, monomial) - columns.begin()] = coefficient;
    if (Polynomial opposite = 0 - fact; !unique.count(opposite))
      set.addInequality(row);
    else if (fact < opposite)
      set.addEquality(row);
  }
  return set;
}

bool Symbols::areContradictory(Facts facts) const {
  complete(facts);
  SmallVector<Monomial> columns;
  IntegerPolyhedron set = linearize(facts, columns);
  if (presburger::Simplex(set).isEmpty())
    return true;
  // Without another coefficient there is no parity to reason about.
  bool hasFactors = llvm::any_of(facts, [](const Polynomial &fact) {
    return llvm::any_of(fact.getTerms(), [](const auto &term) {
      return !term.first.empty() && abs(term.second) != 1;
    });
  });
  return hasFactors && columns.size() <= kMaxIntegerUnknowns &&
         set.isIntegerEmpty();
}

bool Symbols::imply(Facts facts, const Polynomial &notNegative) const {
  if (std::optional<int64_t> known = notNegative.getConstant())
    return *known >= 0;
  facts.push_back(-1 - notNegative);
  return areContradictory(std::move(facts));
}

Facts Symbols::project(Facts facts) const {
  complete(facts);
  SmallVector<Monomial> columns;
  IntegerPolyhedron set = linearize(facts, columns);
  for (unsigned column : llvm::reverse(llvm::seq<unsigned>(columns.size()))) {
    if (llvm::all_of(columns[column],
                     [&](Symbol each) { return (*this)[each].isAvailable; }))
      continue;
    set.projectOut(column);
    columns.erase(columns.begin() + column);
    set.removeRedundantConstraints();
    if (set.getNumConstraints() > kMaxConstraints)
      return {};
  }

  columns.emplace_back();
  auto toPolynomial = [&](ArrayRef<llvm::DynamicAPInt> row) {
    Polynomial polynomial;
    for (auto [monomial, coefficient] : llvm::zip_equal(columns, row))
      polynomial.add(monomial, coefficient);
    return polynomial;
  };
  Facts implied;
  for (unsigned row : llvm::seq(set.getNumEqualities()))
    addEquality(implied, toPolynomial(set.getEquality(row)));
  for (unsigned row : llvm::seq(set.getNumInequalities()))
    implied.push_back(toPolynomial(set.getInequality(row)));
  return implied;
}
