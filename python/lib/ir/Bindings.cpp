//===- Bindings.cpp - Modules and their parts for Python ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Bindings.h"
#include "Module.h"

#include <pybind11/stl.h>

#include <map>
#include <variant>

namespace py = pybind11;
using namespace mlir;
using namespace mlir::tpal::python;
using namespace mlir::tpal::python::ir;

namespace {

using ModuleRef = std::shared_ptr<Module>;

/// A part of a module, which keeps the module alive.
template <typename T>
struct Handle {
  ModuleRef module;
  T part;

  /// Returns the part, for use in `user`.
  T in(const ModuleRef &user) const {
    if (module != user)
      fail("a value or block of another module cannot be used here");
    return part;
  }
};

using ValueHandle = Handle<Value>;
using BlockHandle = Handle<Block *>;
using OperationHandle = Handle<Operation *>;

/// The end of a block, or the place before an operation.
using Point = std::variant<BlockHandle, OperationHandle>;

/// A file, and the line and column of the start and of the end.
using Position =
    std::tuple<std::string, unsigned, unsigned, unsigned, unsigned>;

} // namespace

template <typename T, typename Range>
static py::tuple wrap(const ModuleRef &module, Range &&parts) {
  std::vector<Handle<T>> handles;
  for (T part : parts)
    handles.push_back({module, part});
  return py::cast(std::move(handles));
}

template <typename T>
static std::vector<T> unwrap(const ModuleRef &module,
                             const std::vector<Handle<T>> &handles) {
  std::vector<T> parts;
  parts.reserve(handles.size());
  for (const Handle<T> &handle : handles)
    parts.push_back(handle.in(module));
  return parts;
}

static Location toLocation(const Position &position) {
  auto &[file, line, column, endLine, endColumn] = position;
  return FileLineColRange::get(getContext(), file, line, column, endLine,
                               endColumn);
}

static const ModuleRef &getModule(const Point &point) {
  return std::visit(
      [](const auto &handle) -> const ModuleRef & { return handle.module; },
      point);
}

static std::pair<Block *, Block::iterator> resolve(const Point &point) {
  if (const auto *block = std::get_if<BlockHandle>(&point))
    return {block->part, block->part->end()};
  Operation *op = std::get<OperationHandle>(point).part;
  if (!op->getBlock())
    fail("nothing can go before the module");
  return {op->getBlock(), op->getIterator()};
}

static py::object toDiagnostics(const std::vector<Message> &messages) {
  py::object diagnostic =
      py::module_::import("tpal.ir._errors").attr("Diagnostic");
  py::list list;
  for (const auto &[severity, text, position] : messages) {
    // A message may quote part of a character.
    py::object decoded = py::bytes(text).attr("decode")("utf-8", "replace");
    list.append(
        position
            ? diagnostic(severity, decoded, position.getFilename().str(),
                         position.getStartLine(), position.getStartColumn())
            : diagnostic(severity, decoded));
  }
  return py::tuple(list);
}

static void translateFailure(std::exception_ptr exception) {
  try {
    std::rethrow_exception(std::move(exception));
  } catch (const Failure &failure) {
    py::object error = py::module_::import("tpal.ir._errors").attr("Error");
    py::set_error(error, error(toDiagnostics(failure.messages)));
  }
}

static OperationHandle
create(const Point &point, const Position &position, std::string name,
       const std::vector<std::vector<ValueHandle>> &operands,
       std::optional<std::vector<Type>> results,
       const std::map<std::string, Attribute> &attributes,
       const std::vector<std::vector<BlockHandle>> &regions,
       const std::vector<BlockHandle> &successors) {
  const ModuleRef &module = getModule(point);
  OperationRequest request;
  request.name = std::move(name);
  for (const auto &group : operands)
    request.operands.push_back(unwrap(module, group));
  request.results = std::move(results);
  for (const auto &[key, attribute] : attributes)
    request.attributes.append(key, attribute);
  for (const auto &blocks : regions)
    request.regions.push_back(unwrap(module, blocks));
  request.successors = unwrap(module, successors);
  auto [block, before] = resolve(point);
  return {module, module->create(std::move(request), toLocation(position),
                                 block, before)};
}

static OperationHandle
createFromText(const Point &point, const Position &position,
               const std::string &text,
               const std::vector<ValueHandle> &operands) {
  const ModuleRef &module = getModule(point);
  auto [block, before] = resolve(point);
  return {module, module->createFromText(text, unwrap(module, operands),
                                         toLocation(position), block, before)};
}

/// Maps the names of a dialect's operations to those of their attributes.
static auto listOperations(const std::string &dialect) {
  getContext()->getOrLoadDialect(dialect);
  std::map<std::string, std::vector<std::string>> operations;
  for (RegisteredOperationName name : getContext()->getRegisteredOperations()) {
    if (name.getDialectNamespace() != dialect)
      continue;
    auto &attributes = operations[name.stripDialect().str()];
    for (StringAttr attribute : name.getAttributeNames())
      attributes.push_back(attribute.str());
  }
  return operations;
}

/// Forbids `cls.__new__(cls)`, whose result would hold garbage.
static py::custom_type_setup withoutConstructor() {
  return py::custom_type_setup([](PyHeapTypeObject *type) {
    type->ht_type.tp_flags |= Py_TPFLAGS_DISALLOW_INSTANTIATION;
  });
}

template <typename T>
static py::class_<Handle<T>> bindHandle(py::module_ &module, const char *name) {
  using Self = const Handle<T> &;
  return py::class_<Handle<T>>(module, name, py::is_final(),
                               withoutConstructor())
      .def(
          "__eq__",
          [](Self self, Self other) { return self.part == other.part; },
          py::is_operator())
      // pybind11 would abort under pickle's oldest protocols.
      .def("__reduce__",
           [](Self) {
             throw py::type_error(
                 "only a whole module can be copied or pickled");
           })
      .def("__hash__", [](Self self) {
        return llvm::DenseMapInfo<T>::getHashValue(self.part);
      });
}

static void bindValue(py::module_ &module) {
  using Self = const ValueHandle &;
  bindHandle<Value>(module, "Value")
      .def_property_readonly("type",
                             [](Self self) { return self.part.getType(); })
      .def("__repr__", [](Self self) {
        return py::str("<Value of type {}>").format(self.part.getType());
      });
}

static void bindBlock(py::module_ &module) {
  using Self = const BlockHandle &;
  bindHandle<Block *>(module, "Block")
      .def_property_readonly("arguments",
                             [](Self self) {
                               return wrap<Value>(self.module,
                                                  self.part->getArguments());
                             })
      .def_property_readonly("operations",
                             [](Self self) {
                               return wrap<Operation *>(
                                   self.module,
                                   llvm::make_pointer_range(*self.part));
                             })
      .def_property_readonly(
          "terminated",
          [](Self self) { return self.part->mightHaveTerminator(); })
      .def("add_argument", [](Self self, Type type) {
        return ValueHandle{
            self.module,
            self.part->addArgument(type, UnknownLoc::get(getContext()))};
      });
}

static py::tuple getRegions(const OperationHandle &op) {
  py::list regions;
  for (Region &region : op.part->getRegions())
    regions.append(wrap<Block *>(op.module, llvm::make_pointer_range(region)));
  return regions;
}

static ValueHandle getOnlyResult(const OperationHandle &op) {
  if (op.part->getNumResults() != 1)
    fail("'" + op.part->getName().getStringRef() + "' has " +
             Twine(op.part->getNumResults()) + " results, not one",
         op.part->getLoc());
  return {op.module, op.part->getResult(0)};
}

static void bindOperation(py::module_ &module) {
  using Self = const OperationHandle &;
  bindHandle<Operation *>(module, "Operation")
      .def_property_readonly(
          "name",
          [](Self self) { return self.part->getName().getStringRef().str(); })
      .def_property_readonly("operands",
                             [](Self self) {
                               return wrap<Value>(self.module,
                                                  self.part->getOperands());
                             })
      .def_property_readonly("results",
                             [](Self self) {
                               return wrap<Value>(self.module,
                                                  self.part->getResults());
                             })
      .def_property_readonly("result", getOnlyResult)
      .def_property_readonly("regions", getRegions)
      .def_property_readonly("attributes",
                             [](Self self) {
                               std::map<std::string, Attribute> attributes;
                               for (auto entry : getAttributes(self.part))
                                 attributes[entry.getName().str()] =
                                     entry.getValue();
                               return attributes;
                             })
      .def("set_attribute",
           [](Self self, const std::string &name, Attribute attribute) {
             NamedAttrList attributes = getAttributes(self.part);
             attributes.set(name, attribute);
             setAttributes(self.part, attributes);
           })
      .def("attach",
           [](Self self, unsigned region, const BlockHandle &block) {
             if (region >= self.part->getNumRegions())
               throw py::index_error("the operation has no such region");
             self.module->attach(block.in(self.module),
                                 self.part->getRegion(region));
           })
      .def("erase", [](Self self) { self.module->erase(self.part); })
      .def("__repr__", [](Self self) {
        return "<Operation " + self.part->getName().getStringRef().str() + ">";
      });
}

static void bindModule(py::module_ &module) {

  py::class_<Module, ModuleRef>(module, "Storage", py::is_final(),
                                withoutConstructor())
      .def_static("empty",
                  [](const Position &position) {
                    return std::make_shared<Module>(toLocation(position));
                  })
      .def_static("parse",
                  [](const std::string &source, const std::string &file) {
                    return std::make_shared<Module>(source, file);
                  })
      .def("run",
           [](const Module &self, const std::string &pipeline) {
             return std::make_shared<Module>(self, pipeline);
           })
      .def("root",
           [](Module &self) {
             return OperationHandle{self.shared_from_this(), self.getRoot()};
           })
      .def("diagnostics",
           [](const Module &self) { return toDiagnostics(self.getMessages()); })
      .def("verify", [](const Module &self) { self.getVerifiedCopy(); })
      .def("text", [](const Module &self,
                      bool locations) { return self.print(locations); })
      .def("bytecode",
           [](const Module &self) { return py::bytes(self.getBytecode()); });
}

void ir::bindIR(py::module_ &parent) {
  py::module_ module = parent.def_submodule("ir");
  py::register_local_exception_translator(translateFailure);
  bindTypesAndAttributes(module);
  bindValue(module);
  bindBlock(module);
  bindOperation(module);
  bindModule(module);
  module.def("create", create);
  module.def("create_from_text", createFromText);
  module.def("list_operations", listOperations);
  module.def("create_block", [](const Point &point, const Position &position,
                                const std::vector<Type> &types) {
    const ModuleRef &owner = getModule(point);
    Block *block = owner->createLooseBlock();
    for (Type type : types)
      block->addArgument(type, toLocation(position));
    return BlockHandle{owner, block};
  });
}
