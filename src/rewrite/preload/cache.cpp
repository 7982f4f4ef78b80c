// A translation is made by `drywave translate` in a process of its own, so that nothing in it can end the program.
#include "rewrite/preload/cache.h"

#include "hip/session/session.h"
#include "object/offload_bundle.h"
#include "rewrite/translate/translate.h"
#include "support/build_id.h"
#include "support/error.h"
#include "support/fork.h"
#include "support/hash.h"
#include "support/installation.h"
#include "support/process.h"

#include <algorithm>
#include <set>

namespace drywave::rewrite {
namespace {

using target::TargetId;

/// A runtime keeps pointing into what it was given.
struct Kept {
  ForkSafeMutex mutex;
  std::set<std::string> contents;
};

const char* keep(std::string contents) {
  Kept& kept = perProcess<Kept>();
  const std::lock_guard lock(kept.mutex);
  return kept.contents.insert(std::move(contents)).first->c_str();
}

bool isCodeObject(const std::string& path) try {
  const MappedFile file(path);
  return object::CodeObject(file.bytes(), file.owner()).version() != 0;
} catch (const Error&) {
  return false;
}

/// Returns its path in the cache.
std::string translationOf(const object::Bundle& bundle, const TargetId& to) {
  const object::Entry* source = bestSource(bundle, to);
  if (source == nullptr)
    throw unsupported("it holds code only for {}", bundle.targetNames());
  static const std::string& build = *new std::string(buildIdOf(installation::program()));
  const std::string folder = cacheFolder("translations");
  std::string path = fmt::format("{}/{}.hsaco", folder, Hasher().add(build).add(to.str()).add(source->bytes).digest());
  if (isCodeObject(path))
    return path;

  const TemporaryFolder work(folder);
  writeFile(work / source->targetName, source->bytes);
  const ProcessResult result = runProcess(
      {{installation::program(), "translate", source->targetName, "--to", to.str(), "-o", path}, {}, work.path()});
  if (isCodeObject(path))
    return path;
  std::string_view reason = result.errors;
  reason.remove_prefix(reason.starts_with("drywave: ") ? reason.find(' ') + 1 : 0);
  throw unsupported("{}",
                    reason.empty() ? "the translator failed" : reason.substr(0, reason.find_last_not_of('\n') + 1));
}

void reportFailure(std::string_view owner, const std::exception& error) {
  const std::string message = fmt::format("cannot translate {}: {}", owner, error.what());
  std::fprintf(stderr, "drywave: %s\n", message.c_str());
  hip::Session(environmentVariable(hip::Session::variable).value_or(""))
      .add({hip::Incident::Kind::UnsupportedCall, message});
}

/// What is no GPU code at all is for the runtime to complain of.
template <typename Read>
std::optional<object::Bundle> tryReading(Read read) try {
  return read();
} catch (const Error&) {
  return std::nullopt;
}

} // namespace

const void* drywaveTranslateImage(const void* image, const std::vector<std::string>& targets, const char* owner) try {
  const std::optional bundle = tryReading([&] { return object::readBundleInMemory(image); });
  const auto isServed = [&](const std::string& name) { return bundle->select(TargetId::parse(name)) != nullptr; };
  if (!bundle || bundle->entries.empty() || std::ranges::all_of(targets, isServed))
    return image;
  std::vector<object::Entry> entries;
  for (const std::string& name : targets) {
    const TargetId target = TargetId::parse(name);
    if (isServed(name)) {
      entries.push_back(*bundle->select(target));
    } else {
      const MappedFile file(translationOf(*bundle, target));
      entries.push_back(
          {object::CodeObject(file.bytes(), file.owner()).target().str(), target, file.bytes(), file.owner()});
    }
  }
  Bytes result;
  object::appendOffloadBundle(result, entries);
  return keep(std::string(asText(result)));
} catch (const std::exception& error) {
  reportFailure(owner, error);
  return image;
}

const char* drywaveTranslateFile(const char* path, const std::string& target) try {
  const std::optional bundle = tryReading([&] { return object::readBundles(path).front(); });
  if (!bundle || bundle->select(TargetId::parse(target)) != nullptr)
    return path;
  return keep(translationOf(*bundle, TargetId::parse(target)));
} catch (const std::exception& error) {
  reportFailure(path, error);
  return path;
}

} // namespace drywave::rewrite
