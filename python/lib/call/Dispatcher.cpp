//===- Dispatcher.cpp - Choosing a kernel's specialisation ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dispatcher.h"

#include "Entry.h"
#include "Guard.h"

#include <algorithm>
#include <array>

using namespace mlir::tpal::python;

/// A call with more parameters takes the slow path.
static constexpr size_t kMaxParameters = 128;

/// Bounds the search, and the code that is kept for values which have changed.
static constexpr size_t kMaxSpecializations = 128;

struct Dispatcher::Specialization {
  Specialization(py::handle trace, py::handle owner, py::handle token,
                 size_t age)
      : guard(trace, references), entry(owner.cast<Entry *>()), token(token),
        age(age) {
    references.append(owner);
    references.append(token);
  }

  /// Owns all that the other fields point to.
  py::list references;
  Guard guard;
  Entry *entry;
  py::handle token;
  size_t age;
};

namespace {
/// Objects that are on the stack, if they are few.
class Objects {
public:
  explicit Objects(size_t count)
      : count(count), spilled(count > kInline ? new Storage[count] : nullptr) {
    std::uninitialized_default_construct_n(data(), count);
  }
  ~Objects() { std::destroy_n(data(), count); }
  py::object *data() {
    return reinterpret_cast<py::object *>(spilled ? spilled.get()
                                                  : storage.data());
  }

private:
  using Storage =
      std::aligned_storage_t<sizeof(py::object), alignof(py::object)>;
  static constexpr size_t kInline = 64;

  size_t count;
  std::array<Storage, kInline> storage;
  std::unique_ptr<Storage[]> spilled;
};
} // namespace

void Dispatcher::readParameters() {
  if (code.ptr() == PyFunction_GET_CODE(function.ptr()))
    return;
  // A guard must not look for a parameter that is gone.
  auto dropped = std::exchange(specializations, {});
  code = function.attr("__code__");
  maxPositional = code.attr("co_argcount").cast<size_t>();
  numPositionalOnly = code.attr("co_posonlyargcount").cast<size_t>();
  takesRest = code.attr("co_flags").cast<int>() & CO_VARARGS;
  names.resize(maxPositional + code.attr("co_kwonlyargcount").cast<size_t>());
  py::tuple variables = code.attr("co_varnames");
  for (size_t index = 0; index < names.size(); ++index)
    names[index] = variables[index];
}

void Dispatcher::add(py::handle trace, py::handle entry, py::handle token) {
  readParameters();
  auto added =
      std::make_shared<Specialization>(trace, entry, token, numAdded++);
  // Dropping one may run any Python code, so the table is made whole first.
  std::vector<std::shared_ptr<Specialization>> kept;
  std::copy_if(specializations.begin(), specializations.end(),
               std::back_inserter(kept), [&](const auto &old) {
                 return old->age + kMaxSpecializations > added->age;
               });
  // Code for overlapping arrays would serve disjoint ones too, but more slowly.
  kept.insert(added->entry->isDisjoint() ? kept.begin() : kept.end(), added);
  specializations.swap(kept);
}

bool Dispatcher::bind(PyObject *const *arguments, size_t numPositional,
                      PyObject *keywords, PyObject **values,
                      py::object &rest) const {
  size_t numBound = std::min(numPositional, maxPositional);
  if (names.size() >= kMaxParameters ||
      (numPositional > numBound && !takesRest))
    return false;
  std::fill(std::copy_n(arguments, numBound, values), values + names.size(),
            nullptr);
  if (takesRest) {
    rest = py::tuple(numPositional - numBound);
    for (size_t index = numBound; index < numPositional; ++index)
      PyTuple_SET_ITEM(rest.ptr(), index - numBound,
                       Py_NewRef(arguments[index]));
    values[names.size()] = rest.ptr();
  }

  for (Py_ssize_t next = 0; keywords && next < PyTuple_GET_SIZE(keywords);
       ++next) {
    // Names in source code are interned. Others take the slow path.
    size_t index = std::max(numBound, numPositionalOnly);
    while (index < names.size() &&
           names[index].ptr() != PyTuple_GET_ITEM(keywords, next))
      ++index;
    if (index >= names.size())
      return false;
    values[index] = arguments[numPositional + next];
  }
  PyObject *defaults = PyFunction_GET_DEFAULTS(function.ptr());
  PyObject *keywordDefaults = PyFunction_GET_KW_DEFAULTS(function.ptr());
  for (size_t index = numBound; index < names.size(); ++index) {
    Py_ssize_t fromEnd = maxPositional - index;
    if (values[index])
      continue;
    if (fromEnd > 0 && defaults && fromEnd <= PyTuple_GET_SIZE(defaults))
      values[index] =
          PyTuple_GET_ITEM(defaults, PyTuple_GET_SIZE(defaults) - fromEnd);
    else if (fromEnd <= 0 && keywordDefaults)
      values[index] = PyDict_GetItem(keywordDefaults, names[index].ptr());
    if (!values[index])
      return false;
  }
  return true;
}

template <typename Use>
py::object Dispatcher::match(PyObject *const *roots, Use use) {
  for (size_t index = 0; index < specializations.size(); ++index) {
    std::shared_ptr<Specialization> chosen = specializations[index];
    Objects objects(chosen->guard.getNumObjects());
    if (!chosen->guard.holds(roots, objects.data()))
      continue;
    const std::vector<size_t> &leaves = chosen->guard.getLeaves();
    Objects arguments(leaves.size());
    for (size_t leaf = 0; leaf < leaves.size(); ++leaf)
      arguments.data()[leaf] = objects.data()[leaves[leaf]];
    if (py::object result =
            use(*chosen, reinterpret_cast<PyObject **>(arguments.data()),
                leaves.size()))
      return result;
  }
  return {};
}

py::object Dispatcher::tryCall(PyObject *const *arguments, size_t numPositional,
                               PyObject *keywords) {
  std::array<PyObject *, kMaxParameters + 1> roots;
  py::object rest;
  roots[0] = function.ptr();
  if (specializations.empty() ||
      code.ptr() != PyFunction_GET_CODE(function.ptr()) ||
      !bind(arguments, numPositional, keywords, &roots[1], rest))
    return {};
  return match(roots.data(),
               [](Specialization &chosen, PyObject **leaves, size_t count) {
                 return chosen.entry->call(leaves, count);
               });
}

py::list Dispatcher::find(const py::tuple &values) {
  readParameters();
  std::vector<PyObject *> roots{function.ptr()};
  for (py::handle value : values)
    roots.push_back(value.ptr());
  py::list found;
  match(roots.data(),
        [&](Specialization &chosen, PyObject **leaves, size_t count) {
          py::list arguments;
          for (size_t index = 0; index < count; ++index)
            arguments.append(py::handle(leaves[index]));
          found.append(py::make_tuple(chosen.token, arguments));
          return py::object();
        });
  return found;
}

int Dispatcher::traverse(visitproc visit, void *arg) const {
  Py_VISIT(function.ptr());
  for (const auto &specialization : specializations)
    Py_VISIT(specialization->references.ptr());
  return 0;
}

void Dispatcher::clear() {
  auto dropped = std::exchange(specializations, {});
  function = py::object();
}
