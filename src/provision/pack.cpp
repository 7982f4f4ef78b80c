#include "provision/pack.h"

#include "package/archive.h"
#include "package/package.h"
#include "provision/contents.h"
#include "provision/relocation.h"
#include "support/checksum.h"
#include "support/file.h"
#include "support/installation.h"
#include "support/number.h"
#include "support/process.h"
#include "support/text.h"
#include "support/text_file.h"
#include "toolchain/packed.h"

#include <algorithm>
#include <ctime>

namespace drywave::provision {
namespace {

namespace packed = toolchain::packed;

constexpr const char* passedFile = "CHECKS-PASSED";

std::string formatFacts(const Facts& facts) {
  std::string text = fmt::format("{}{}\n", packed::infoHeading, packed::formatVersion);
  for (auto [key, value] : facts) {
    std::ranges::replace(value, '\n', ' ');
    text += fmt::format("{}: {}\n", key, value);
  }
  return text;
}

int64_t packingTime() {
  const std::optional<std::string> fixed = environmentVariable("SOURCE_DATE_EPOCH");
  return fixed ? parseNumber(*fixed, 0, UINT32_MAX) : std::time(nullptr);
}

class Packer {
public:
  explicit Packer(const PackRequest& request)
      : request_(request), source_(Installation::in(request.folder)), isWhole_(request.isWhole || source_.sycl) {
    if (isFile(source_.root + "/bin/icpx"))
      throw invalidInput("{} is Intel's own compiler, whose licence lets no one else hand it on; 'drywave toolchain "
                         "build intel-llvm' builds the open one",
                         source_.root);
    if (isWhole_ && (source_.root == "/usr" || source_.root == "/"))
      throw invalidInput("{} holds more than a toolchain, so it cannot be packed whole", source_.root);
    result_.archive = prepareOutput(request);
    output_ = fs::canonical(fs::absolute(result_.archive).parent_path());
    if (isWhole_ && isWithin(output_, source_.root))
      throw invalidInput("the output cannot be inside {}, which is being packed", source_.root);
  }

  Packed run() {
    writeArchive();
    request_.progress(fmt::format("wrote {} ({} MiB); checking an unpacked copy", result_.archive,
                                  fs::file_size(result_.archive) >> 20));
    checkUnpackedCopy();
    noteResults();
    writeFile(output_ / packed::infoFile, formatFacts(facts_));
    if (result_.report.passed())
      writeFile(output_ / passedFile, readFile(package::checksumFileOf(result_.archive)));
    return result_;
  }

private:
  void writeArchive() {
    const TemporaryFolder draft(output_);
    Staging staging(draft / "root");
    gather(staging);
    writeFile(staging.root() / packed::infoFile, formatFacts(facts_));

    const std::string name = fs::path(result_.archive).filename();
    request_.progress("compressing");
    package::writeFolderArchive(staging.root(), draft / name, request_.level, packingTime());
    result_.sha256 = sha256Of(MappedFile(draft / name).bytes());
    fs::remove(output_ / passedFile); // It spoke of another archive.
    workflow::flush(draft / name);
    workflow::moveTo(draft / name, result_.archive);
    package::writeChecksumFile(result_.archive, result_.sha256);
    facts_.emplace_back("archive", name + ' ' + result_.sha256);
    writeFile(output_ / packed::infoFile, formatFacts(facts_));
  }

  void gather(Staging& staging) {
    request_.progress("gathering " + source_.root);
    const toolchain::Toolchain& clang = source_.parts;
    Strings parts{"compiler"};
    if (request_.withDrywave) { // First, so that this one takes the place of any that the folder has.
      addDrywave(staging);
      parts.emplace_back("drywave");
    }
    if (isWhole_)
      staging.addContents(source_.root, {});
    else
      addCompiler(staging, clang);
    addHipParts(staging, clang);
    if (staging.has("include/hip"))
      parts.push_back("HIP headers " + source_.hipVersion());
    if (staging.has("amdgcn/bitcode"))
      parts.emplace_back("device libraries");
    if (request_.withSysroot && addSysroot(staging, clang))
      parts.emplace_back("sysroot");
    else if (request_.withSysroot)
      request_.progress("warning: no sysroot is packed, since no Debian package holds this compiler's C++ headers");

    needs_ = relocate(staging);
    describe(parts, addLicences(staging, {source_.root, clang.hipRoot.empty() ? source_.root : clang.hipRoot,
                                          installation::root()}));
  }

  void describe(const Strings& parts, const Provenance& provenance) {
    const CheckScope& scope = request_.scope;
    facts_ = {{"drywave", DRYWAVE_VERSION},
              {"compiler", source_.version()},
              {"packed-from", source_.root + (isWhole_ ? ", whole" : "")},
              {"parts", join(parts)}};
    facts_.insert(facts_.end(), request_.facts.begin(), request_.facts.end());
    for (const auto& [family, version] : needs_.versions)
      facts_.emplace_back("needs-" + lowerCase(family), version);
    facts_.emplace_back("needs-libraries", join(Strings(needs_.libraries.begin(), needs_.libraries.end()), " "));
    for (const std::string& package : provenance.packages)
      facts_.emplace_back("package", package);
    for (const std::string& origin : provenance.unlicensed) {
      request_.progress("warning: no licence was found for " + origin);
      facts_.emplace_back("no-licence-found", origin);
    }
    facts_.emplace_back("to-check",
                        fmt::format("{} on {}; the results are in the {} beside the archive",
                                    scope.languages.empty() ? "each language" : join(scope.languages),
                                    scope.targets.empty() ? "each target" : join(scope.targets), packed::infoFile));
  }

  /// As a stranger would have it: in another place, with none of this user's settings, and with an empty cache.
  void checkUnpackedCopy() try {
    const TemporaryFolder scratch(output_);
    const std::string root = scratch / "unpacked";
    package::unpackFolderArchive(result_.archive, root);
    CheckRequest check{.folder = root, .scope = request_.scope, .progress = request_.progress};
    if (request_.withDrywave)
      check.program = root + "/bin/drywave";
    check.environment = {{"DRYWAVE_CACHE_DIR", scratch / "cache"},
                         {packed::sysrootVariable, packed::onlySysroot},
                         {"PATH", "/usr/bin:/bin"}};
    for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "ROCM_PATH"})
      check.environment[variable] = std::nullopt;

    result_.report = provision::check(check);
    for (const std::string& problem : librariesFromOutside(root, needs_))
      result_.report.diagnoses.push_back({"not-relocatable", true, problem, "link it with a RUNPATH, or leave it out"});
  } catch (const Error& error) {
    result_.report.diagnoses.push_back(
        {"unusable", true, error.what(), "run 'drywave toolchain check' on the original"});
  }

  void noteResults() {
    std::map<std::pair<std::string, std::string>, Strings> targets;
    for (const Trial& trial : result_.report.trials)
      targets[{trial.passed() ? "passed" : "failed", trial.language}].push_back(trial.target);
    for (const auto& [group, names] : targets)
      facts_.emplace_back(group.first, group.second + " on " + join(names, " "));
    for (const Diagnosis& diagnosis : result_.report.diagnoses)
      facts_.emplace_back(diagnosis.isError ? "error" : "warning", diagnosis.name);
    facts_.emplace_back("checks", result_.report.passed() ? "passed" : "failed");
  }

  const PackRequest& request_;
  Installation source_;
  bool isWhole_;
  fs::path output_;
  SystemNeeds needs_;
  Facts facts_;
  Packed result_;
};

} // namespace

std::string prepareOutput(const PackRequest& request) {
  fs::path archive = request.output;
  const std::string last = archive.filename();
  if (isFolder(archive) || !(last.contains(".tar") || last.ends_with(".tgz") || last.ends_with(".zip")))
    archive /= (request.name.empty() ? "drywave-" DRYWAVE_VERSION : request.name) + "-linux-x86_64.tar.gz";
  package::checkArchiveSettings(archive, request.level);
  const fs::path folder = fs::absolute(archive).parent_path();
  createFolder(folder);
  const TemporaryFolder proof(folder);
  return archive;
}

Packed pack(const PackRequest& request) try {
  return Packer(request).run();
} catch (const fs::filesystem_error& error) {
  throw invalidInput("cannot pack {}: {}", error.path1().string(), error.code().message());
}

} // namespace drywave::provision
