//===- Link.cpp - From an object file to an image -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Link.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ExecutionEngine/JITLink/JITLink.h"
#include "llvm/Support/Process.h"

#include <sys/mman.h>

using namespace llvm;
using namespace llvm::jitlink;
using mlir::tpal::python::Image;

/// Where external symbols are said to be: so far from the code that it reaches
/// them only through pointers.
static constexpr uint64_t kFarAway = uint64_t{1} << 62;

static bool isLoaded(const Section &section) {
  return !section.empty() &&
         section.getMemLifetime() == orc::MemLifetime::Standard;
}

/// Returns the priority of `section` if it is one of the lists named `list`.
static std::optional<unsigned> getPriority(const Section &section,
                                           StringRef list) {
  StringRef name = section.getName();
  if (!name.consume_front(list))
    return std::nullopt;
  unsigned priority = 0;
  return name.consume_front(".") && to_integer(name, priority) ? priority
                                                               : 65535;
}

static std::vector<uint64_t> listCalls(LinkGraph &graph, StringRef list,
                                       orc::ExecutorAddr base) {
  SmallVector<std::pair<unsigned, uint64_t>> calls;
  for (Section &section : graph.sections())
    if (std::optional<unsigned> priority = getPriority(section, list))
      for (Block *block : section.blocks())
        for (Edge &edge : block->edges())
          calls.emplace_back(*priority, block->getFixupAddress(edge) - base);
  llvm::sort(calls);
  auto offsets = make_second_range(calls);
  return {offsets.begin(), offsets.end()};
}

static int getProtection(orc::MemProt protection) {
  auto allows = [&](orc::MemProt use) { return (protection & use) == use; };
  return PROT_READ | (allows(orc::MemProt::Write) ? PROT_WRITE : 0) |
         (allows(orc::MemProt::Exec) ? PROT_EXEC : 0);
}

/// `blocks` have one protection, so JITLink has put them together.
static Image::Segment copySegment(MutableArrayRef<Block *> blocks,
                                  int protection, orc::ExecutorAddr base) {
  llvm::sort(blocks, [](Block *lhs, Block *rhs) {
    return lhs->getAddress() < rhs->getAddress();
  });
  Image::Segment segment = {blocks.front()->getAddress() - base, 0, protection,
                            ""};
  for (Block *block : blocks) {
    uint64_t start = block->getAddress() - base - segment.offset;
    segment.size = std::max<uint64_t>(segment.size, start + block->getSize());
    if (block->isZeroFill() || block->getSize() == 0)
      continue;
    segment.contents.resize(start);
    segment.contents.append(block->getContent().data(), block->getSize());
  }
  return segment;
}

static Image copyImage(LinkGraph &graph) {
  std::map<int, SmallVector<Block *>> segments;
  orc::ExecutorAddr base(kFarAway);
  for (Section &section : make_filter_range(graph.sections(), isLoaded)) {
    append_range(segments[getProtection(section.getMemProt())],
                 section.blocks());
    base = std::min(base, SectionRange(section).getStart());
  }

  Image image;
  for (auto &[protection, blocks] : segments) {
    image.segments.push_back(copySegment(blocks, protection, base));
    for (Block *block : blocks) {
      for (Edge &edge : block->edges()) {
        // Each target has its own kinds of edge, but they share this name.
        if (StringRef(graph.getEdgeKindName(edge.getKind())) != "Pointer64")
          continue;
        Symbol &target = edge.getTarget();
        Image::Pointer &pointer = image.pointers.emplace_back();
        pointer.offset = block->getFixupAddress(edge) - base;
        pointer.addend = edge.getAddend();
        if (target.isExternal()) {
          pointer.symbol = *target.getName();
          pointer.isWeak = target.isWeaklyReferenced();
        } else {
          pointer.addend += target.getAddress() - base;
        }
      }
    }
  }
  for (Symbol *symbol : graph.defined_symbols())
    if (symbol->hasName() && symbol->getScope() == Scope::Default)
      image.symbols.emplace(*symbol->getName(), symbol->getAddress() - base);
  image.constructors = listCalls(graph, ".init_array", base);
  image.destructors = listCalls(graph, ".fini_array", base);
  std::reverse(image.destructors.begin(), image.destructors.end());
  return image;
}

namespace {
/// Links at some address of this process, and copies the result from there.
class ImageContext : public JITLinkContext {
public:
  ImageContext(JITLinkMemoryManager &memory, Image &image, std::string &errors)
      : JITLinkContext(nullptr), memory(memory), image(image), errors(errors) {}

  JITLinkMemoryManager &getMemoryManager() override { return memory; }

  Error modifyPassConfig(LinkGraph &, PassConfiguration &passes) override {
    // Nothing refers to the lists of constructors and destructors.
    passes.PrePrunePasses.emplace_back([](LinkGraph &graph) {
      for (Block *block : to_vector(graph.blocks()))
        graph.addAnonymousSymbol(*block, 0, 0, /*IsCallable=*/false,
                                 /*IsLive=*/true);
      return Error::success();
    });
    passes.PostFixupPasses.emplace_back([this](LinkGraph &graph) {
      image = copyImage(graph);
      return Error::success();
    });
    return Error::success();
  }

  void lookup(const LookupMap &symbols,
              std::unique_ptr<JITLinkAsyncLookupContinuation> next) override {
    AsyncLookupResult addresses;
    for (const auto &symbol : symbols)
      addresses[symbol.first] = {orc::ExecutorAddr(kFarAway),
                                 JITSymbolFlags::Exported};
    next->run(std::move(addresses));
  }

  Error notifyResolved(LinkGraph &) override { return Error::success(); }

  void notifyFinalized(JITLinkMemoryManager::FinalizedAlloc copy) override {
    if (Error error = memory.deallocate(std::move(copy)))
      notifyFailed(std::move(error));
  }

  void notifyFailed(Error error) override {
    errors += toString(std::move(error));
  }

private:
  JITLinkMemoryManager &memory;
  Image &image;
  std::string &errors;
};
} // namespace

Expected<Image> mlir::tpal::python::linkImage(MemoryBufferRef object) {
  // The linker releases some of its names only after it has destroyed the
  // graph.
  auto names = std::make_shared<orc::SymbolStringPool>();
  auto graph = createLinkGraphFromObject(object, names);
  if (!graph)
    return graph.takeError();
  InProcessMemoryManager memory(sys::Process::getPageSizeEstimate());
  Image image;
  std::string errors;
  // Every step of the context answers at once, so this is synchronous.
  link(std::move(*graph),
       std::make_unique<ImageContext>(memory, image, errors));
  if (!errors.empty())
    return createStringError(errors);
  return image;
}
