//===- Dispatcher.cpp - Choosing a kernel's specialisation ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dispatcher.h"

#include "Entry.h"
#include "ValueGuard.h"

#include <algorithm>
#include <array>

using namespace mlir::tpal::python;

/// A call with more values, counting those in tuples, takes the slow path.
static constexpr size_t kMaxValues = 128;

/// Bounds the search, and what is kept of arguments that are keyed by identity.
static constexpr size_t kMaxSpecializations = 64;

namespace {
/// What a value is, as far as the choice of code goes.
struct Kind {
  bool operator==(const Kind &other) const {
    return identity == other.identity && details == other.details;
  }

  /// The class of a number, an array or a tuple; any other object itself.
  PyObject *identity;
  uint64_t details;
};

/// The values of a call, with tuples flattened.
struct Flattened {
  /// Returns false if there is no room.
  bool add(PyObject *value);
  bool addAll(PyObject *const *values, size_t count) {
    return std::all_of(values, values + count,
                       [&](PyObject *value) { return add(value); });
  }

  std::array<Kind, kMaxValues> kinds;
  size_t numKinds = 0;
  /// With room for the arrays that a specialisation appends.
  std::array<PyObject *, 2 * kMaxValues> leaves;
  size_t numLeaves = 0;
};
} // namespace

static bool isNumber(PyObject *value) {
  return PyLong_Check(value) || PyFloat_Check(value) ||
         PyComplex_Check(value) || PyArray_IsScalar(value, Number) ||
         PyArray_IsScalar(value, Bool);
}

bool Flattened::add(PyObject *value) {
  if (numKinds == kinds.size())
    return false;
  Kind &kind = kinds[numKinds++];
  kind = {reinterpret_cast<PyObject *>(Py_TYPE(value)), 1};
  if (PyArray_Check(value)) {
    PyArrayObject *array = asArray(value);
    uint64_t order = PyArray_FLAGS(array) &
                     (NPY_ARRAY_C_CONTIGUOUS | NPY_ARRAY_F_CONTIGUOUS);
    kind.details = uint64_t(PyArray_TYPE(array)) << 32 |
                   uint64_t(PyArray_NDIM(array)) << 8 | order << 1 | 1;
  } else if (PyTuple_Check(value)) {
    kind.details += PyTuple_GET_SIZE(value);
    return addAll(PySequence_Fast_ITEMS(value), PyTuple_GET_SIZE(value));
  } else if (!isNumber(value)) {
    kind = {value, 0};
    return true;
  }
  leaves[numLeaves++] = value;
  return true;
}

struct Dispatcher::Specialization {
  bool matches(const Flattened &call) const {
    return std::equal(key.begin(), key.end(), call.kinds.begin(),
                      call.kinds.begin() + call.numKinds);
  }

  std::vector<Kind> key;
  std::vector<ValueGuard> guards;
  std::vector<PyObject *> arrays;
  Entry *entry;
  /// Owns all that the other fields point to.
  py::list references;
};

void Dispatcher::reset(py::handle function) {
  clear();
  py::object code = function.attr("__code__");
  maxPositional = code.attr("co_argcount").cast<size_t>();
  numPositionalOnly = code.attr("co_posonlyargcount").cast<size_t>();
  takesRest = code.attr("co_flags").cast<int>() & CO_VARARGS;
  parameters.resize(maxPositional +
                    code.attr("co_kwonlyargcount").cast<size_t>());
  py::tuple names = code.attr("co_varnames");
  PyObject *defaults = PyFunction_GET_DEFAULTS(function.ptr());
  PyObject *keywordDefaults = PyFunction_GET_KW_DEFAULTS(function.ptr());
  for (size_t index = 0; index < parameters.size(); ++index) {
    PyObject *fallback = nullptr;
    Py_ssize_t fromEnd = maxPositional - index;
    if (fromEnd > 0 && defaults && fromEnd <= PyTuple_GET_SIZE(defaults))
      fallback =
          PyTuple_GET_ITEM(defaults, PyTuple_GET_SIZE(defaults) - fromEnd);
    else if (fromEnd <= 0 && keywordDefaults)
      fallback = PyDict_GetItem(keywordDefaults, names[index].ptr());
    parameters[index] = {names[index],
                         py::reinterpret_borrow<py::object>(fallback)};
  }
}

void Dispatcher::add(const py::tuple &values, py::handle entry,
                     const py::list &guards, const py::tuple &arrays) {
  Flattened call;
  if (arrays.size() > kMaxValues ||
      !call.addAll(PySequence_Fast_ITEMS(values.ptr()), values.size()))
    return;
  auto added = std::make_shared<Specialization>();
  added->entry = entry.cast<Entry *>();
  added->references.append(py::make_tuple(entry, py::tuple(guards), arrays));
  added->key.assign(call.kinds.begin(), call.kinds.begin() + call.numKinds);
  for (const Kind &kind : added->key)
    added->references.append(py::handle(kind.identity));
  for (py::handle guard : guards)
    added->guards.emplace_back(guard);
  for (py::handle array : arrays)
    added->arrays.push_back(array.ptr());

  // Dropping one may run any Python code, so the table is made whole first.
  std::vector<std::shared_ptr<Specialization>> kept;
  bool isDisjoint = added->entry->isDisjoint();
  size_t first = specializations.size() == kMaxSpecializations;
  std::copy_if(specializations.begin() + first, specializations.end(),
               std::back_inserter(kept), [&](const auto &old) {
                 return !old->matches(call) ||
                        old->entry->isDisjoint() != isDisjoint;
               });
  // Code for overlapping arrays would serve disjoint ones too, but more slowly.
  auto isAlike = [&](const auto &old) { return old->matches(call); };
  kept.insert(isDisjoint ? std::find_if(kept.begin(), kept.end(), isAlike)
                         : kept.end(),
              std::move(added));
  specializations.swap(kept);
}

bool Dispatcher::bind(PyObject *const *arguments, size_t numPositional,
                      PyObject *keywords, PyObject **values,
                      py::object &rest) const {
  size_t numBound = std::min(numPositional, maxPositional);
  if (parameters.size() >= kMaxValues ||
      (numPositional > numBound && !takesRest))
    return false;
  std::fill(std::copy_n(arguments, numBound, values),
            values + parameters.size(), nullptr);
  if (takesRest) {
    rest = py::tuple(numPositional - numBound);
    for (size_t index = numBound; index < numPositional; ++index)
      PyTuple_SET_ITEM(rest.ptr(), index - numBound,
                       Py_NewRef(arguments[index]));
    values[parameters.size()] = rest.ptr();
  }

  for (Py_ssize_t next = 0; keywords && next < PyTuple_GET_SIZE(keywords);
       ++next) {
    // Names in source code are interned. Others take the slow path.
    size_t index = std::max(numBound, numPositionalOnly);
    while (index < parameters.size() &&
           parameters[index].name.ptr() != PyTuple_GET_ITEM(keywords, next))
      ++index;
    if (index >= parameters.size())
      return false;
    values[index] = arguments[numPositional + next];
  }
  for (size_t index = numBound; index < parameters.size(); ++index) {
    if (!values[index])
      values[index] = parameters[index].fallback.ptr();
    if (!values[index])
      return false;
  }
  return true;
}

py::object Dispatcher::tryCall(PyObject *const *arguments, size_t numPositional,
                               PyObject *keywords) {
  std::array<PyObject *, kMaxValues> values;
  py::object rest;
  Flattened call;
  if (!bind(arguments, numPositional, keywords, values.data(), rest) ||
      !call.addAll(values.data(), parameters.size() + takesRest))
    return {};

  for (size_t index = 0; index < specializations.size(); ++index) {
    if (!specializations[index]->matches(call))
      continue;
    std::shared_ptr<Specialization> chosen = specializations[index];
    if (!std::all_of(chosen->guards.begin(), chosen->guards.end(),
                     [](const ValueGuard &guard) { return guard.holds(); }))
      return {};
    std::copy(chosen->arrays.begin(), chosen->arrays.end(),
              call.leaves.begin() + call.numLeaves);
    if (py::object result = chosen->entry->call(
            call.leaves.data(), call.numLeaves + chosen->arrays.size()))
      return result;
  }
  return {};
}

int Dispatcher::traverse(visitproc visit, void *arg) const {
  for (const Parameter &parameter : parameters)
    Py_VISIT(parameter.fallback.ptr());
  for (const auto &specialization : specializations)
    Py_VISIT(specialization->references.ptr());
  return 0;
}

void Dispatcher::clear() {
  auto dropped = std::exchange(specializations, {});
  parameters.clear();
  maxPositional = 0;
}
