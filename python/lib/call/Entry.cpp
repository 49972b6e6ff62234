//===- Entry.cpp - Calling one compiled function --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Entry.h"

#include "../GIL.h"
#include "Code.h"
#include "Interrupt.h"
#include "Memory.h"
#include "tpal/abi.h"
#include "tpal/tpal.h"

#include <alloca.h>
#include <cstdio>
#include <frameobject.h>

using namespace mlir::tpal::python;

/// From this size on NumPy asks for huge pages.
static constexpr size_t kHugeBytes = size_t{4} << 20;

Entry::Layout::Layout(py::handle description) {
  if (description.is_none()) {
    numResults = 1;
    return;
  }
  auto parts = description.cast<py::tuple>();
  if (parts.size() == 1) {
    constant = parts[0];
    return;
  }
  maker = parts[0];
  numResults = isChoice = maker.is_none();
  for (py::handle item : parts[1])
    numResults += items.emplace_back(item).numResults;
}

Entry::Entry(py::object owner, py::handle signature, py::handle layout,
             py::object explain, bool isDisjoint)
    : codeOwner(std::move(owner)), code(codeOwner.cast<const Code &>()),
      trampoline(reinterpret_cast<void (*)(int64_t *)>(
          code.getAddress(signature.attr("trampoline").cast<size_t>()))),
      layout(layout), explain(std::move(explain)), disjoint(isDisjoint) {
  for (py::handle description : signature.attr("parameters")) {
    const Slot &slot = parameters.emplace_back(description);
    numParameterWords += slot.getNumWords();
    numScratchWords += slot.isUnranked() ? Slot::kScratchWords : 0;
  }
  for (py::handle description : signature.attr("results"))
    numResultWords += results.emplace_back(description).getNumWords();

  // A tensor is a value, so a write to a memref must not change it.
  auto disturbs = [&](const Slot &writer, const Slot &other) {
    return writer.isWritten && other.isArray && (disjoint || other.isTensor);
  };
  for (unsigned second = 0; second < parameters.size(); ++second)
    for (unsigned first = 0; first < second; ++first)
      if (disturbs(parameters[first], parameters[second]) ||
          disturbs(parameters[second], parameters[first]))
        conflicts.emplace_back(first, second);
}

/// Returns the first address of `array` and the one after its last.
static std::pair<char *, char *> getBounds(PyArrayObject *array) {
  char *low = PyArray_BYTES(array), *high = low + PyArray_ITEMSIZE(array);
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    if (PyArray_DIM(array, axis) == 0)
      return {};
    npy_intp span =
        (PyArray_DIM(array, axis) - 1) * PyArray_STRIDE(array, axis);
    (span < 0 ? low : high) += span;
  }
  return {low, high};
}

bool Entry::hasHarmfulOverlap(PyObject *const *arguments) const {
  for (auto [first, second] : conflicts) {
    auto [firstLow, firstHigh] = getBounds(asArray(arguments[first]));
    auto [secondLow, secondHigh] = getBounds(asArray(arguments[second]));
    if (std::less()(firstLow, secondHigh) && std::less()(secondLow, firstHigh))
      return true;
  }
  return false;
}

/// Turns the results in a frame into Python objects, in order.
class Entry::Results {
public:
  Results(const Entry &entry, PyObject *const *arguments, int64_t *words)
      : entry(entry), arguments(arguments), words(words) {}

  /// Within the call, takes their buffers from its heap.
  void keepBuffers();

  py::object take(const Layout &layout);

private:
  void skip(size_t count) {
    for (; count > 0; --count)
      words += entry.results[numTaken++].getNumWords();
  }
  py::object takeArray(const Slot &slot, MemRef &memref);
  py::object adopt(void *buffer);

  const Entry &entry;
  PyObject *const *arguments;
  int64_t *words;
  size_t numTaken = 0;
  std::vector<std::unique_ptr<void, decltype(&std::free)>> kept;
  /// The arrays so far, with their buffers.
  std::vector<std::pair<void *, py::object>> created;
};

void Entry::Results::keepBuffers() {
  int64_t *next = words;
  for (const Slot &slot : entry.results) {
    auto *memref = reinterpret_cast<MemRef *>(next);
    if (slot.isArray && entry.code.getRuntime().takeFromHeap(memref->allocated))
      kept.emplace_back(memref->allocated, std::free);
    next += slot.getNumWords();
  }
}

py::object Entry::Results::take(const Layout &layout) {
  if (layout.constant)
    return layout.constant;
  if (layout.isChoice) {
    auto chosen = *reinterpret_cast<uint8_t *>(words);
    skip(1);
    py::object result;
    for (size_t index = 0; index < layout.items.size(); ++index) {
      if (index == chosen)
        result = take(layout.items[index]);
      else
        skip(layout.items[index].numResults);
    }
    return result;
  }
  if (layout.maker) {
    py::tuple items(layout.items.size());
    for (size_t index = 0; index < layout.items.size(); ++index)
      PyTuple_SET_ITEM(items.ptr(), index,
                       take(layout.items[index]).release().ptr());
    if (layout.maker.is(py::type::handle_of(items)))
      return std::move(items);
    return layout.maker(*items);
  }
  const Slot &slot = entry.results[numTaken++];
  int64_t *first = std::exchange(words, words + slot.getNumWords());
  return slot.isArray ? takeArray(slot, *reinterpret_cast<MemRef *>(first))
                      : slot.loadScalar(first);
}

static bool isSameView(PyArrayObject *lhs, PyArrayObject *rhs) {
  if (PyArray_DATA(lhs) != PyArray_DATA(rhs) || !PyArray_SAMESHAPE(lhs, rhs) ||
      !PyArray_EquivArrTypes(lhs, rhs))
    return false;
  for (int axis = 0; axis < PyArray_NDIM(lhs); ++axis)
    if (PyArray_DIM(lhs, axis) > 1 &&
        PyArray_STRIDE(lhs, axis) != PyArray_STRIDE(rhs, axis))
      return false;
  return true;
}

/// Returns what keeps `buffer` alive, and frees it if that falls to us.
py::object Entry::Results::adopt(void *buffer) {
  if (!buffer || reinterpret_cast<uintptr_t>(buffer) == TPAL_GLOBAL_BUFFER)
    return entry.codeOwner;
  auto wrap = [](void *pointer) {
    return py::capsule(pointer, +[](void *each) { std::free(each); });
  };
  for (auto &each : kept)
    if (each.get() == buffer)
      return wrap(each.release());
  if (!entry.code.isTracked())
    return wrap(buffer);
  PyErr_SetString(PyExc_RuntimeError, "the function returned a buffer that it "
                                      "had freed, or that was on its stack");
  throw py::error_already_set();
}

py::object Entry::Results::takeArray(const Slot &slot, MemRef &memref) {
  py::object result = slot.loadArray(memref);
  PyArrayObject *array = asArray(result.ptr());
  py::object base;
  bool isWritable = !entry.code.isReadOnly(PyArray_DATA(array));
  for (size_t index = 0; index < entry.parameters.size(); ++index) {
    PyArrayObject *argument = asArray(arguments[index]);
    if (!entry.parameters[index].isArray ||
        PyArray_DATA(argument) != memref.allocated)
      continue;
    base = py::reinterpret_borrow<py::object>(arguments[index]);
    if (isSameView(array, argument))
      return base;
    isWritable &= PyArray_ISWRITEABLE(argument);
  }
  for (const auto &[buffer, earlier] : created) {
    if (buffer != memref.allocated)
      continue;
    if (isSameView(array, asArray(earlier.ptr())))
      return earlier;
    base = earlier;
  }
  if (!base) {
    // A buffer that the module has kept is its own to free, at any time.
    if (!entry.code.isTracked() && entry.code.holds(memref.allocated))
      return own(PyArray_NewCopy(array, NPY_KEEPORDER));
    base = adopt(memref.allocated);
  }
  created.emplace_back(memref.allocated, result);
  if (!isWritable)
    PyArray_CLEARFLAGS(array, NPY_ARRAY_WRITEABLE);
  if (PyArray_SetBaseObject(array, base.release().ptr()) != 0)
    throw py::error_already_set();
  return result;
}

void Entry::raise(std::string_view message) const {
  // A signal's handler has raised.
  if (PyErr_Occurred())
    throw py::error_already_set();

  auto [exception, file, line, function] =
      explain(py::bytes(message))
          .cast<std::tuple<py::object, py::str, int, std::string>>();
  py::object frame;
  if (py::len(file) != 0) {
    std::string path = py::bytes(own(PyUnicode_EncodeFSDefault(file.ptr())));
    py::object place = own(reinterpret_cast<PyObject *>(
        PyCode_NewEmpty(path.c_str(), function.c_str(), line)));
    frame = own(reinterpret_cast<PyObject *>(PyFrame_New(
        PyThreadState_Get(), reinterpret_cast<PyCodeObject *>(place.ptr()),
        py::dict().ptr(), nullptr)));
  }
  py::set_error(py::type::handle_of(exception), exception);
  if (frame)
    PyTraceBack_Here(reinterpret_cast<PyFrameObject *>(frame.ptr()));
  throw py::error_already_set();
}

static uint64_t hashCall(void (*function)(int64_t *), const int64_t *words,
                         size_t count) {
  auto hash = reinterpret_cast<uint64_t>(function);
  for (size_t index = 0; index < count; ++index)
    hash = (hash + words[index]) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 32);
}

py::object Entry::tryCall(PyObject *const *arguments, size_t numPositional,
                          PyObject *keywords) {
  if (keywords || numPositional != parameters.size())
    return {};
  for (size_t index = 0; index < parameters.size(); ++index) {
    const Slot &slot = parameters[index];
    if (slot.isArray && (!PyArray_CheckExact(arguments[index]) ||
                         (slot.isTensor && slot.isWritten)))
      return {};
  }
  return call(arguments, numPositional);
}

py::object Entry::call(PyObject *const *arguments, size_t count,
                       Leftovers *leftovers) {
  if (count != parameters.size() || (leavesResults && !leftovers))
    return {};
  size_t numWords = numParameterWords + numResultWords;
  auto *frame = static_cast<int64_t *>(
      alloca((numWords + numScratchWords) * sizeof(int64_t)));
  int64_t *words = frame, *scratch = frame + numWords;
  auto **lent = static_cast<void **>(alloca(count * sizeof(void *)));
  size_t numLent = 0;
  for (size_t index = 0; index < parameters.size(); ++index) {
    const Slot &slot = parameters[index];
    // A narrow scalar leaves a part of its word, which is hashed.
    *words = 0;
    if (!slot.store(arguments[index], words, scratch))
      return {};
    if (slot.isArray)
      lent[numLent++] = PyArray_DATA(asArray(arguments[index]));
    words += slot.getNumWords();
    scratch += slot.isUnranked() ? Slot::kScratchWords : 0;
  }
  if (hasHarmfulOverlap(arguments))
    return {};

  const Runtime &runtime = code.getRuntime();
  Results returned(*this, arguments, words);
  auto run = [&] {
    runtime.configureHeap(lent, numLent, kHugeBytes);
    trampoline(frame);
    returned.keepBuffers();
    if (leftovers)
      runtime.takeHeap(Leftovers::add, leftovers);
    else
      runtime.freeHeap();
  };
  {
    InterruptScope scope(runtime, code.hasPoints(),
                         hashCall(trampoline, frame, numParameterWords));
    withoutGIL([&] {
      runtime.tryCall(
          [](tpal_worker *, tpal_mark *, void *work) {
            (*static_cast<decltype(run) *>(work))();
          },
          &run);
      if (code.mayPrint())
        std::fflush(stdout);
    });
  }
  if (const char *message = runtime.takeError())
    raise(message);
  return returned.take(layout);
}
