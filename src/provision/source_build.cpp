#include "provision/source_build.h"

#include "provision/debian.h"
#include "support/file.h"
#include "support/number.h"
#include "support/process.h"
#include "support/text.h"
#include "support/text_file.h"
#include "toolchain/compile.h"
#include "workflow/store.h"

#include <fcntl.h>

#include <algorithm>
#include <filesystem>

namespace drywave::provision {
namespace {

namespace fs = std::filesystem;
using toolchain::BuildFailure;

/// Which steps have succeeded: a heading, then each one's key and name.
class ResumeState {
public:
  static constexpr unsigned formatVersion = 1;
  static constexpr std::string_view heading = "drywave toolchain build, format ";

  explicit ResumeState(const WorkFolders& work) : file_(work.root + "/state.txt") {}

  bool exists() const { return isFile(file_); }

  /// How many of the first steps need not run again.
  size_t countDone(const std::vector<Step>& steps) const try {
    const Strings lines = linesOf(readFile(file_));
    if (lines.empty() || !lines.front().starts_with(heading))
      throw invalidInput("drywave did not write this file; choose another folder with --work");
    if (const uint64_t version = parseNumber(lines.front().substr(heading.size()), 1); version > formatVersion)
      throw unsupported("this drywave reads it up to version {}, and it has version {}", formatVersion, version);
    size_t count = 0;
    while (count < steps.size() && count + 1 < lines.size() && lines[count + 1].starts_with(steps[count].key))
      ++count;
    return count;
  } catch (const Error& error) {
    throw error.within(file_);
  }

  void record(std::span<const Step> done) const {
    std::string text = fmt::format("{}{}\n", heading, formatVersion);
    for (const Step& step : done)
      text += fmt::format("{} {}\n", step.key, step.name);
    writeFile(file_, text);
  }

private:
  std::string file_;
};

/// The commands of one step, and the file that takes all that they print.
class StepRun {
public:
  StepRun(const Step& step, const WorkFolders& work) : name_(step.name), path_(work.root + "/logs/" + name_ + ".log") {
    createFolder(work.root + "/logs");
    log_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666));
    if (!log_)
      throw invalidInput("cannot write {}: {}", path_, std::generic_category().message(errno));
  }

  const std::string& logFile() const { return path_; }

  ExitStatus attempt(const Strings& arguments, const std::string& folder) const {
    const Command command{arguments, {{"GIT_DIR", std::nullopt}, {"GIT_WORK_TREE", std::nullopt}}, folder};
    dprintf(log_.get(), "$ %s\n", command.toString().c_str());
    const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
    try {
      return Process(command, {nothing.get(), log_.get(), log_.get()}).wait();
    } catch (const Error& error) {
      dprintf(log_.get(), "%s\n", error.what());
      return {.code = 127}; // As a shell has it.
    }
  }

  void run(const Strings& arguments, const std::string& folder) const {
    const ExitStatus status = attempt(arguments, folder);
    if (status.succeeded())
      return;
    constexpr size_t linesShown = 20;
    const Strings lines = linesOf(readFile(path_));
    throw BuildFailure(
        fmt::format("the step '{}' failed with status {}; {} ends:\n  {}\nThe same command resumes there.", name_,
                    status.code, path_, join(std::span(lines).last(std::min(linesShown, lines.size())), "\n  ")));
  }

private:
  std::string name_, path_;
  Descriptor log_;
};

void fetch(const Recipe& recipe, const WorkFolders& work, const StepRun& step) {
  // The build folder stays, since its build system knows what another commit changes. An installation does not.
  fs::remove_all(work.install);
  createFolder(work.source);
  step.run({"git", "init", "--quiet"}, work.source);
  // Not every server hands out a single commit.
  if (!step.attempt({"git", "fetch", "--depth=1", recipe.url, recipe.commit}, work.source).succeeded())
    step.run({"git", "fetch", "--tags", recipe.url, "+refs/heads/*:refs/remotes/origin/*"}, work.source);
  step.run({"git", "checkout", "--quiet", "--force", "--detach", recipe.commit + "^{commit}"}, work.source);
}

/// A work folder is ours from the moment that it has a state file, so nothing of the user's is ever overwritten.
void claim(const WorkFolders& work, const ResumeState& state) {
  if (state.exists())
    return;
  for (const std::string& folder : {work.source, work.build, work.install})
    if (fs::exists(folder))
      throw invalidInput("{} is not from 'drywave toolchain build'; choose another folder with --work", folder);
  state.record({});
}

void runSteps(const Recipe& recipe, const WorkFolders& work, const Progress& progress) {
  const ResumeState state(work);
  claim(work, state);
  size_t done = state.countDone(recipe.steps);
  if (!isFolder(work.source + "/.git"))
    done = 0;
  else if (!isFolder(work.build) || !isFolder(work.install))
    done = std::min<size_t>(done, 1);
  state.record(std::span(recipe.steps).first(done));

  for (size_t i = 0; i < recipe.steps.size(); ++i) {
    const Step& step = recipe.steps[i];
    const std::string title = fmt::format("[{}/{}] {}", i + 1, recipe.steps.size(), step.name);
    if (i < done) {
      progress(title + ": done before");
      continue;
    }
    const StepRun run(step, work);
    progress(title + ", with its log in " + run.logFile());
    if (i == 0) {
      fetch(recipe, work, run);
    } else {
      createFolder(work.build);
      createFolder(work.install);
      run.run(step.arguments, work.build);
    }
    state.record(std::span(recipe.steps).first(i + 1));
  }
}

void copyLicences(const Recipe& recipe, const WorkFolders& work, const Progress& progress) {
  for (const std::string& licence : recipe.licences) {
    const fs::path source = fs::path(work.source) / licence;
    if (!isFile(source)) {
      progress(fmt::format("warning: the source has no {}", licence));
      continue;
    }
    const fs::path copy = fs::path(work.install) / "share/licenses" / recipe.name / fs::path(licence).relative_path();
    createFolder(copy.parent_path());
    writeFile(copy, readFile(source));
  }
}

} // namespace

void provideDependencies(const Recipe& recipe, bool mayInstall, const Progress& progress) {
  Strings missing = recipe.packages;
  std::erase_if(missing, debian::isInstalled);
  if (missing.empty())
    return;
  const std::string hint = recipe.packageHint.empty() ? "" : "\n" + recipe.packageHint;
  if (!mayInstall) {
    progress(fmt::format("warning: the recipe asks for these packages, which --install-deps would install: {}{}",
                         join(missing, " "), hint));
    return;
  }
  if (!findProgram("apt-get"))
    throw unsupported("--install-deps needs apt; install the likes of these yourself: {}", join(missing, " "));
  const auto runApt = [](const Strings& arguments) {
    Command command{{"env", "DEBIAN_FRONTEND=noninteractive", "apt-get"}};
    if (geteuid() != 0)
      command.arguments.insert(command.arguments.begin(), "sudo");
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    return Process(command, {.output = STDERR_FILENO}).wait().succeeded();
  };
  progress("installing with apt: " + join(missing, " "));
  runApt({"update"}); // One source that is out of reach need not matter.
  Strings install{"install", "--yes", "--no-install-recommends"};
  install.insert(install.end(), missing.begin(), missing.end());
  if (!runApt(install))
    throw BuildFailure(fmt::format("apt could not install {}{}", join(missing, " "), hint));
}

Packed buildFromSource(const Recipe& recipe, const WorkFolders& work, PackRequest request) {
  request.name = recipe.name + '-' + recipe.commit.substr(0, 12);
  prepareOutput(request); // Finds out now, and not in two hours, that the result has nowhere to go.
  createFolder(work.root);
  const workflow::Draft turn(work.root);
  runSteps(recipe, work, request.progress);
  copyLicences(recipe, work, request.progress);

  request.folder = work.install;
  request.isWhole = true;
  if (request.scope.targets.empty())
    request.scope.targets = recipe.scope.targets;
  if (request.scope.languages.empty())
    request.scope.languages = recipe.scope.languages;
  request.facts = {{"recipe", recipe.name}, {"source", recipe.url + ' ' + recipe.commit}};
  for (const auto& [name, value] : recipe.variables)
    request.facts.emplace_back("variable", fmt::format("{}={}", name, value));
  for (const Step& step : std::span(recipe.steps).subspan(1))
    request.facts.emplace_back("step", step.name + ": " + Command{step.arguments}.toString());
  return pack(request);
}

} // namespace drywave::provision
