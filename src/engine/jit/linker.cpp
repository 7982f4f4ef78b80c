#include "engine/jit/linker.h"

#include "support/fork.h"
#include "support/process.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ExecutionEngine/Orc/Core.h>
#include <llvm/ExecutionEngine/Orc/ExecutionUtils.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>
#include <unistd.h>

#include <cstdio>

namespace drywave::engine::jit {
namespace {

namespace orc = llvm::orc;

/// They hold memcpy, the rounding functions, and the conversions of halves.
constexpr std::array runtimeLibraries{"libc.so.6", "libm.so.6", "libgcc_s.so.1"};

/// Appends to the file in which `perf report` looks for the names of generated code.
class PerfMap : public orc::ObjectLinkingLayer::Plugin {
public:
  void modifyPassConfig(orc::MaterializationResponsibility& /*responsibility*/, llvm::jitlink::LinkGraph& /*graph*/,
                        llvm::jitlink::PassConfiguration& passes) override {
    passes.PostFixupPasses.emplace_back(append);
  }
  llvm::Error notifyFailed(orc::MaterializationResponsibility& /*responsibility*/) override {
    return llvm::Error::success();
  }
  llvm::Error notifyRemovingResources(orc::JITDylib& /*library*/, orc::ResourceKey /*key*/) override {
    return llvm::Error::success();
  }
  void notifyTransferringResources(orc::JITDylib& /*library*/, orc::ResourceKey /*to*/,
                                   orc::ResourceKey /*from*/) override {}

private:
  static llvm::Error append(llvm::jitlink::LinkGraph& graph) {
    if (std::FILE* file = std::fopen(fmt::format("/tmp/perf-{}.map", getpid()).c_str(), "ae")) {
      for (const llvm::jitlink::Symbol* symbol : graph.defined_symbols())
        if (symbol->isCallable() && symbol->hasName())
          fmt::print(file, "{:x} {:x} {}_{:.8}\n", symbol->getAddress().getValue(), symbol->getSize(),
                     (*symbol->getName()).str(), graph.getName());
      std::fclose(file);
    }
    return llvm::Error::success();
  }
};

/// ORC's linking layer alone: its compile layers would start LLVM's back end in the user's process.
class Linker {
public:
  Linker() : session_(take(orc::SelfExecutorProcessControl::Create())), layer_(session_) {
    session_.setErrorReporter([this](llvm::Error error) { cause_ = llvm::toString(std::move(error)); });
    for (const char* library : runtimeLibraries)
      runtime_.addGenerator(take(orc::DynamicLibrarySearchGenerator::Load(library, '\0')));
    if (environmentVariable("DRYWAVE_PERF_MAP"))
      layer_.addPlugin(std::make_shared<PerfMap>());
  }

  Entry link(const std::string& key, ByteView object) {
    const std::lock_guard lock(mutex_);
    Entry& entry = entries_[key];
    if (entry != nullptr)
      return entry;

    // Every object defines the same symbol, so each gets a library of its own.
    orc::JITDylib& library = session_.createBareJITDylib(std::to_string(libraries_++));
    library.addToLinkOrder(runtime_);
    check(layer_.add(library, llvm::MemoryBuffer::getMemBufferCopy(asText(object), key)));
    const auto order = orc::makeJITDylibSearchOrder(&library, orc::JITDylibLookupFlags::MatchAllSymbols);
    return entry = take(session_.lookup(order, session_.intern(codegen::entrySymbol))).getAddress().toPtr<Entry>();
  }

  Entry find(const std::string& key) {
    const std::lock_guard lock(mutex_);
    return entries_.lookup(key);
  }

private:
  void check(llvm::Error error) {
    if (!error)
      return;
    const std::string message = llvm::toString(std::move(error));
    throw unsupported("cannot link generated code: {}", cause_.empty() ? message : std::exchange(cause_, {}));
  }

  template <typename T>
  T take(llvm::Expected<T> result) {
    check(result.takeError());
    return std::move(*result);
  }

  std::mutex mutex_;
  std::string cause_; ///< A failed lookup says only that it failed. The reason goes to the session's reporter.
  orc::ExecutionSession session_;
  orc::ObjectLinkingLayer layer_;
  orc::JITDylib& runtime_ = session_.createBareJITDylib("runtime");
  llvm::StringMap<Entry> entries_;
  unsigned libraries_ = 0;
};

std::atomic<bool> anyLinked = false;

codegen::Cpu lesserCpu(const std::string& name) {
  if (llvm::X86::parseArchX86(name, /*Only64Bit=*/true) == llvm::X86::CK_None)
    throw invalidInput("DRYWAVE_CPU: '{}' is no x86-64 processor; try x86-64-v2, x86-64-v3 or x86-64-v4", name);
  const llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  llvm::SmallVector<llvm::StringRef> needed;
  llvm::X86::getFeaturesForCPU(name, needed);
  for (const llvm::StringRef feature : needed)
    if (host.contains(feature) && !host.lookup(feature))
      throw invalidInput("DRYWAVE_CPU: {} has {}, which this processor lacks", name, feature.str());
  return {name, ""};
}

} // namespace

codegen::Cpu targetCpu() {
  if (const auto name = environmentVariable("DRYWAVE_CPU"))
    return lesserCpu(*name);
  std::vector<std::string> features;
  for (const auto& [feature, present] : llvm::sys::getHostCPUFeatures())
    features.push_back((present ? "+" : "-") + feature.str());
  llvm::sort(features);
  return {llvm::sys::getHostCPUName().str(), llvm::join(features, ",")};
}

Entry link(const std::string& key, ByteView object) {
  anyLinked = true;
  return perProcess<Linker>().link(key, object);
}

Entry findLinked(const std::string& key) { return anyLinked ? perProcess<Linker>().find(key) : nullptr; }

} // namespace drywave::engine::jit
