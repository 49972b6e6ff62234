//===- TypeBindings.cpp - Types and attributes for Python -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Bindings.h"
#include "Context.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/SmallString.h"

#include <pybind11/stl.h>

namespace py = pybind11;
using namespace mlir;
using namespace mlir::tpal::python;
using namespace mlir::tpal::python::ir;

/// Only the parser makes types and attributes, so all of them are well-formed.
template <typename T>
static T parse(const std::string &text) {
  checkNesting(text);
  T parsed;
  try {
    attempt([&] {
      if constexpr (std::is_same_v<T, Type>)
        parsed = parseType(text, getContext());
      else
        parsed = parseAttribute(text, getContext());
      return success(static_cast<bool>(parsed));
    });
  } catch (const Failure &failure) {
    fail("cannot parse '" + StringRef(text).take_front(200) +
         "': " + failure.messages.front().text);
  }
  return parsed;
}

template <typename T>
static std::string print(T printed) {
  return printToString([&](raw_ostream &os) { os << printed; });
}

/// Binds a class whose objects are values, written as text.
template <typename T>
static py::class_<T> bindValueClass(py::module_ &module, const char *name) {
  return py::class_<T>(module, name, py::is_final())
      // Leaving it to __init__ would let Python see an object of garbage.
      .def_static(
          "__new__",
          [](py::handle, const std::string &text) { return parse<T>(text); },
          py::arg("cls"), py::arg("text"))
      .def(py::init(&parse<T>), py::arg("text"))
      .def("__str__", &print<T>)
      .def("__repr__",
           [name](T self) {
             return py::str("{}({!r})").format(name, print(self));
           })
      .def("__reduce__",
           [](T self) {
             return py::make_tuple(py::type::of<T>(),
                                   py::make_tuple(print(self)));
           })
      .def(
          "__eq__", [](T self, T other) { return self == other; },
          py::is_operator())
      .def("__hash__", [](T self) -> size_t { return hash_value(self); });
}

template <typename T>
static T expect(Type type, const char *kind) {
  if (auto cast = dyn_cast<T>(type))
    return cast;
  throw py::type_error(print(type) + " is not " + kind);
}

static std::optional<int64_t> unlessDynamic(int64_t size) {
  return ShapedType::isDynamic(size) ? std::nullopt : std::optional(size);
}

static py::tuple toTuple(ArrayRef<int64_t> sizes) {
  std::vector<std::optional<int64_t>> known;
  llvm::append_range(known, llvm::map_range(sizes, unlessDynamic));
  return py::cast(known);
}

static py::tuple toTuple(ArrayRef<Type> types) { return py::cast(types.vec()); }

static py::tuple getShape(Type type) {
  auto shaped = expect<ShapedType>(type, "a shaped type");
  if (!shaped.hasRank())
    throw py::type_error(print(type) + " has no rank");
  return toTuple(shaped.getShape());
}

static Type getElementType(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return complex.getElementType();
  return expect<ShapedType>(type, "a shaped or complex type").getElementType();
}

static unsigned getWidth(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return integer.getWidth();
  return expect<FloatType>(type, "an integer or float type").getWidth();
}

static std::pair<SmallVector<int64_t>, int64_t> getLayout(Type type) {
  std::pair<SmallVector<int64_t>, int64_t> layout;
  if (failed(expect<MemRefType>(type, "a ranked memref")
                 .getStridesAndOffset(layout.first, layout.second)))
    throw py::type_error(print(type) + " is not strided");
  return layout;
}

static FunctionType asFunction(Type type) {
  return expect<FunctionType>(type, "a function type");
}

static py::object getValue(Attribute attribute) {
  if (auto boolean = dyn_cast<BoolAttr>(attribute))
    return py::bool_(boolean.getValue());
  if (auto integer = dyn_cast<IntegerAttr>(attribute)) {
    SmallString<32> digits;
    integer.getValue().toString(digits, /*Radix=*/10,
                                !integer.getType().isUnsignedInteger());
    return py::int_(py::str(digits.c_str()));
  }
  if (auto real = dyn_cast<FloatAttr>(attribute))
    return py::float_(real.getValueAsDouble());
  if (auto string = dyn_cast<StringAttr>(attribute))
    return py::str(string.str());
  if (auto symbol = dyn_cast<FlatSymbolRefAttr>(attribute))
    return py::str(symbol.getValue().str());
  if (auto type = dyn_cast<TypeAttr>(attribute))
    return py::cast(type.getValue());
  throw py::type_error(print(attribute) + " has no Python value");
}

/// Text has no portable way to write an infinity or a NaN.
static Attribute getFloatAttribute(double value, Type type) {
  auto floatType = expect<FloatType>(type, "a float type");
  Attribute attribute;
  attempt([&] {
    attribute = FloatAttr::get(floatType, value);
    return success();
  });
  return attribute;
}

void ir::bindTypesAndAttributes(py::module_ &module) {
  bindValueClass<Type>(module, "Type")
      .def_property_readonly("is_float",
                             [](Type self) { return isa<FloatType>(self); })
      .def_property_readonly("width", getWidth)
      .def_property_readonly("element_type", getElementType)
      .def_property_readonly("shape", getShape)
      .def_property_readonly(
          "strides", [](Type self) { return toTuple(getLayout(self).first); })
      .def_property_readonly(
          "offset",
          [](Type self) { return unlessDynamic(getLayout(self).second); })
      .def_property_readonly(
          "inputs",
          [](Type self) { return toTuple(asFunction(self).getInputs()); })
      .def_property_readonly("results", [](Type self) {
        return toTuple(asFunction(self).getResults());
      });
  bindValueClass<Attribute>(module, "Attribute")
      .def_property_readonly("value", getValue);
  module.def("float_attribute", getFloatAttribute);
}
