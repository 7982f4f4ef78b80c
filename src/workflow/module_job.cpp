#include "workflow/module_job.h"

#include "device/signature.h"
#include "support/checksum.h"
#include "support/file.h"
#include "support/process.h"
#include "support/text.h"
#include "toolchain/source.h"

#include <algorithm>
#include <filesystem>

namespace drywave::workflow {
namespace {

bool holdsKernel(const object::CodeObject& code, const std::string& name) {
  return std::ranges::any_of(code.kernels(), [&](const object::Kernel& each) { return device::isNamed(each, name); });
}

void append(Strings& list, const Strings& more) { list.insert(list.end(), more.begin(), more.end()); }

/// Two kernels of one code object cannot have, say, two wave sizes.
void checkAgreement(const KernelRule& first, const KernelRule& second) {
  const auto lastSetting = [](const KernelRule& rule, const std::string& key) {
    const Node* last = nullptr;
    for (const Node* table : rule.tables)
      last = table->find(key) != nullptr ? table->find(key) : last;
    return last;
  };
  for (const std::string& key : Options::keys()) {
    const Node *one = lastSetting(first, key), *other = lastSetting(second, key);
    if (one != nullptr && other != nullptr && one->text != other->text)
      throw other->error("this contradicts {} for the same code object; give each kernel a [[module]]", one->path);
  }
}

} // namespace

ModuleJob::ModuleJob(const toolchain::Toolchain& toolchain, const Recipe& recipe, const CandidatePlan& candidate,
                     ModulePlan plan)
    : toolchain_(toolchain), candidate_(candidate), plan_(std::move(plan)) {
  const Module& module = *plan_.module;
  const target::TargetId& target = candidate.combination.target;
  const std::string& source =
      plan_.options.usesOriginal() && !module.originals.empty() ? module.originals.front() : module.source;
  request_ = {recipe.folder, source, target, plan_.options.flagsFor(target), {}, {module.kernel, module.ptxModule}};
  request_.sycl = plan_.options.isSycl() && toolchain::isCppSource(source);
  info_ = {.name = module.name, .source = source, .kernel = module.kernel, .redistributable = module.redistributable};
}

template <typename Step>
void ModuleJob::attempt(Step step) {
  try {
    step();
  } catch (const Error& error) {
    problems_.emplace_back(error.what());
  }
}

object::CodeObject ModuleJob::compileOnce() {
  toolchain::Compiled compiled = toolchain::compileModule(toolchain_, request_);
  warnings_ = std::move(compiled.warnings);
  code_ = std::make_shared<const Bytes>(std::move(compiled.contents));
  return {*code_, code_};
}

void ModuleJob::applyRulesOfItsKernels() {
  if (std::ranges::none_of(candidate_.rules, &KernelRule::needsSearch))
    return;
  const object::CodeObject code = compileOnce();
  std::vector<const KernelRule*> applied;
  for (const KernelRule& rule : candidate_.rules) {
    if (!holdsKernel(code, rule.name))
      continue;
    for (const KernelRule* earlier : applied)
      checkAgreement(*earlier, rule);
    applied.push_back(&rule);
    if (rule.needsSearch)
      for (const Node* table : rule.tables)
        plan_.options.apply(*table);
  }
  request_.flags = plan_.options.flagsFor(request_.target);
}

std::map<std::string, std::string> ModuleJob::hashInputs() const {
  std::map<std::string, std::string> hashes;
  for (const auto& [path, earlier] : inputs_)
    hashes[path] = sha256Of(readFile(std::filesystem::path(request_.folder) / path));
  return hashes;
}

void ModuleJob::scan() {
  attempt([this] {
    applyRulesOfItsKernels();
    for (const std::string& path : toolchain::inputsOf(toolchain_, request_))
      inputs_.emplace(path, "");
    for (const std::string& path : plan_.module->originals)
      inputs_.emplace(path, "");
    inputs_ = hashInputs();
  });
  info_.flags = request_.flags;
}

Limits ModuleJob::limitsOf(const object::Kernel& kernel) const {
  Limits limits = plan_.limits;
  for (const KernelRule& rule : candidate_.rules)
    if (device::isNamed(kernel, rule.name))
      limits.apply(rule.limits);
  return limits;
}

/// A kernel that is within its caps already is left as the compiler made it.
void ModuleJob::requestCaps(const object::CodeObject& code) {
  for (const object::Kernel& kernel : code.kernels()) {
    const Limits limits = limitsOf(kernel);
    const KernelUse use = KernelUse::measure(code, kernel);
    if (use.vgprs > limits.maxVgprs().value_or(use.vgprs) || use.sgprs > limits.maxSgprs().value_or(use.sgprs))
      request_.caps.push_back({kernel.name, limits.maxVgprs(), limits.maxSgprs()});
  }
}

void ModuleJob::check(const object::CodeObject& code) {
  if (code.target() != request_.target)
    problems_.push_back(fmt::format("{} came out for {}", info_.source, code.target().str()));
  for (const object::Kernel& kernel : code.kernels()) {
    append(problems_, plan_.options.check(code, kernel));
    append(problems_, limitsOf(kernel).check(info_.kernels.emplace_back(KernelUse::measure(code, kernel))));
  }
  for (const KernelRule& rule : candidate_.rules)
    if (holdsKernel(code, rule.name))
      rulesMet_.insert(rule.name);
  if (!info_.kernel.empty() && !holdsKernel(code, info_.kernel))
    throw plan_.module->table.require("kernel").error("'{}' is not one of the kernels of {}{}", info_.kernel,
                                                      info_.source,
                                                      suggestFrom(info_.kernel, plainNamesOf(info_.kernels)));
}

void ModuleJob::compile() {
  attempt([this] {
    object::CodeObject code = compileOnce();
    requestCaps(code);
    if (!request_.caps.empty())
      code = compileOnce();
    info_.sha256 = sha256Of(code.bytes());
    assembly_ = toolchain::assemblyOf(toolchain_, request_);
    manifestRows_ = manifestRowsOf(*plan_.module, request_.folder, code);
    for (const auto& [path, hash] : hashInputs())
      if (hash != inputs_.at(path))
        throw invalidInput("{} changed during the build; build again", path);
    check(code);
  });
}

void ModuleJob::addInputsTo(Hasher& hash) const {
  hash.add(info_.name).add(info_.source).add(info_.kernel).add(info_.redistributable).add(plan_.limits.str());
  if (const Module& module = *plan_.module; module.standsInForPtx)
    hash.add(plan_.options.sourceManifest()).add(join(module.originals)).add(module.ptxModule.value_or(0));
  // Files outside the project count by their contents alone, so that it does not matter where they are installed.
  Strings files;
  for (const auto& [path, contents] : inputs_)
    files.push_back(path.starts_with('/') ? contents : contents + path);
  std::ranges::sort(files);
  const std::set<std::string>& capabilities = plan_.options.capabilities();
  for (const Strings& list : {info_.flags, Strings(capabilities.begin(), capabilities.end()), files}) {
    hash.add(list.size());
    for (const std::string& item : list)
      hash.add(item);
  }
}

void ModuleJob::addLogsTo(Files& files) const {
  std::string& output = files[info_.name + ".stdout.log"];
  output = fmt::format("{} for {}: {}\n", info_.source, request_.target.str(), Command{info_.flags}.toString());
  for (const KernelUse& use : info_.kernels)
    output += use.str() + '\n';
  files[info_.name + ".stderr.log"] = warnings_ + join(problems_, "\n") + (problems_.empty() ? "" : "\n");
  if (!assembly_.empty())
    files[info_.name + ".s"] = assembly_;
}

void ModuleJob::addCodeTo(Files& files) const {
  files[info_.name + ".hsaco"] = asText(*code_);
  for (const std::string& sidecar : plan_.options.capabilities()) {
    const auto [file, isNew] = files.try_emplace(sidecar, "# drywave capability sidecar, version 1: NAME FNV-1a-64\n");
    file->second += fmt::format("{} {}\n", info_.name, fnv1aOf(*code_));
  }
  if (!manifestRows_.empty()) {
    std::string& manifest = files[plan_.options.sourceManifest()];
    manifest = withRows(manifest, manifestRows_);
  }
}

std::set<std::string> ModuleJob::sidecars() const {
  std::set<std::string> names = plan_.options.capabilities();
  if (!manifestRows_.empty())
    names.insert(plan_.options.sourceManifest());
  return names;
}

Strings plainNamesOf(std::span<const KernelUse> kernels) {
  Strings names;
  for (const KernelUse& kernel : kernels)
    names.push_back(split(object::demangle(kernel.name), '(').front());
  return names;
}

} // namespace drywave::workflow
