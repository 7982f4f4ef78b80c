#include "stand_in/compiler.h"

#include "stand_in/queries.h"
#include "stand_in/response_files.h"
#include "support/text.h"
#include "support/text_file.h"
#include "toolchain/device_libraries.h"
#include "toolchain/hip_support.h"
#include "toolchain/packed.h"

#include <algorithm>
#include <filesystem>

namespace drywave::stand_in {
namespace {

namespace fs = std::filesystem;
using namespace toolchain; // For + on lists of arguments.

bool isAmong(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// Whether the next argument is this option's value, and so neither an input nor an option of the driver.
bool takesValue(std::string_view option) {
  return option.starts_with("-Xarch_") || option.starts_with("-Xoffload-") ||
         isAmong(option,
                 {"-o",           "-I",       "-D",       "-U",      "-L",         "-l",          "-u",
                  "-z",           "-T",       "-MF",      "-MT",     "-MQ",        "-MJ",         "-include",
                  "-include-pch", "-imacros", "-isystem", "-iquote", "-idirafter", "-isysroot",   "--sysroot",
                  "-target",      "-mllvm",   "-rpath",   "-Xclang", "-Xlinker",   "-Xassembler", "-Xpreprocessor"});
}

std::optional<std::string> valueAfter(std::string_view argument, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes)
    if (argument.starts_with(prefix))
      return std::string(argument.substr(prefix.size()));
  return std::nullopt;
}

Arguments wordsOfVariable(const char* name) { return wordsOf(environmentVariable(name).value_or("")); }

class Translation {
public:
  Translation(const toolchain::Toolchain& toolchain, Persona persona, const Arguments& arguments)
      : toolchain_(toolchain), persona_(persona) {
    read(withResponseFilesExpanded(arguments));
    if (persona == Persona::Hipcc && compilesHip_)
      read(wordsOfVariable("HIPCC_COMPILE_FLAGS_APPEND"));
    if (persona == Persona::Hipcc && links())
      read(wordsOfVariable("HIPCC_LINK_FLAGS_APPEND"));
  }

  Command command() const {
    Arguments arguments{toolchain_.compiler, persona_ == Persona::Clang ? "--driver-mode=gcc" : "--driver-mode=g++"};
    arguments += quietly(packed::hostArguments(toolchain_, links()) + prelude()) + kept_;
    if (links() && (usesHip() || namesRuntime_))
      arguments += quietly(runtime());
    // These may name the stand-ins' folder, in which clang would find nothing.
    return {arguments, {{"ROCM_PATH", std::nullopt}, {"HIP_PATH", std::nullopt}}};
  }

private:
  void read(const Arguments& arguments) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      const std::string& argument = arguments[i];
      const bool hasNext = i + 1 < arguments.size();
      if (argument == "-x" && hasNext)
        readOption("-x" + arguments[++i]);
      else if (takesValue(argument) && hasNext)
        kept_ += {argument, arguments[++i]};
      else if (argument.starts_with('-') && argument != "-")
        readOption(argument);
      else
        readInput(argument);
    }
  }

  void readOption(const std::string& option) {
    if (const auto names = valueAfter(option, {"--offload-arch=", "--amdgpu-target=", "--cuda-gpu-arch="})) {
      for (const std::string& name : split(*names, ','))
        targets_.push_back(name == "native" ? emulatedTarget().str() : name);
    } else if (const auto folder = valueAfter(option, {"--rocm-path=", "--hip-path="})) {
      // Build files name /opt/rocm whether or not it is there.
      if (std::error_code ignored;
          isFolder(*folder + "/include/hip") && !fs::equivalent(*folder, toolchain_.hipRoot, ignored))
        kept_ += {"--rocm-path=" + *folder};
    } else if (const auto language = valueAfter(option, {"-x"})) {
      language_ = *language;
    } else if (option == "--genco") {
      kept_ += {"--offload-device-only", "-c"};
    } else if (!option.starts_with("-parallel-jobs=") && !isAmong(option, {"-use-staticlib", "-use-sharedlib"})) {
      kept_.push_back(option);
    }
  }

  void readInput(const std::string& path) {
    hasInput_ = true;
    // CMake names the runtime, but gives no RPATH for a folder that it has seen the compiler search.
    std::error_code ignored;
    namesRuntime_ |= path.contains("libamdhip64") && fs::equivalent(path, hipRuntimeOf(toolchain_), ignored);
    const std::string extension = fs::path(path).extension();
    if (persona_ == Persona::Hipcc && isAmong(extension, {".o", ".a", ".so"})) {
      addInput(path, "none");
      return;
    }
    const bool goesByName = language_ == "none";
    const bool isCxx = isAmong(extension, {".cpp", ".cc", ".cxx", ".c++", ".C", ".cu"});
    if (goesByName && persona_ == Persona::Hipcc && (isCxx || extension == ".c"))
      addInput(path, isCxx ? "hip" : "c");
    else
      addInput(path, language_);
    compilesHip_ |= goesByName ? extension == ".hip" || (isCxx && persona_ == Persona::Hipcc) : language_ == "hip";
  }

  /// An -x goes right before its input, since clang warns of one that has none after it.
  void addInput(const std::string& path, const std::string& language) {
    if (std::exchange(lastLanguage_, language) != language)
      kept_ += {"-x", language};
    kept_.push_back(path);
  }

  bool has(std::initializer_list<std::string_view> options) const {
    return std::ranges::any_of(kept_, [&](const std::string& argument) { return isAmong(argument, options); });
  }

  bool hasPrefix(std::string_view prefix) const {
    return std::ranges::any_of(kept_, [&](const std::string& argument) { return argument.starts_with(prefix); });
  }

  bool links() const {
    return hasInput_ &&
           !has({"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "--offload-device-only", "--cuda-device-only"});
  }

  bool usesHip() const { return compilesHip_ || has({"--hip-link"}) || (persona_ == Persona::Hipcc && hasInput_); }

  Arguments targetNames() const {
    const auto chosen = persona_ == Persona::Hipcc ? environmentVariable("HCC_AMDGPU_TARGET") : std::nullopt;
    return !targets_.empty() ? targets_ : chosen ? split(*chosen, ',') : Arguments{emulatedTarget().str()};
  }

  /// What comes before the user's arguments, so that theirs win.
  Arguments prelude() const {
    if (has({"-print-targets"})) // This is how CMake asks where the HIP package is.
      return {"--rocm-path=" + toolchain::standInFolder()};
    if (!usesHip())
      return {};

    Arguments arguments;
    std::vector<target::TargetId> known; // Clang may build for GPUs that drywave does not run.
    for (const std::string& name : targetNames()) {
      arguments.push_back("--offload-arch=" + name);
      if (const auto id = target::TargetId::tryParse(name))
        known.push_back(*id);
    }
    if (persona_ == Persona::Hipcc)
      arguments += {"-O3", "-D__HIP_PLATFORM_AMD__=1", "-idirafter", includeFolder(toolchain_)};
    if (persona_ == Persona::Hipcc && links() && has({"-fgpu-rdc"}))
      arguments += {"--hip-link"};
    if (compilesHip_ && !has({"-nogpuinc"}) && !hasPrefix("--rocm-path=")) {
      const bool isWide = has({"-mwavefrontsize64"}) || known.empty();
      arguments += toolchain::hipHeaderArguments(toolchain_, isWide ? 64 : known.front()->defaultWaveSize());
    }
    if (!toolchain_.deviceLibraries.empty() && !hasPrefix("--rocm-device-lib-path=") && !hasPrefix("--rocm-path="))
      arguments += {"--rocm-device-lib-path=" + toolchain::deviceLibrariesFor(toolchain_, known)};
    return arguments;
  }

  Arguments runtime() const {
    if (has({"-r", "--emit-static-lib", "-no-hip-rt"}))
      return {};
    const fs::path library = toolchain::hipRuntimeOf(toolchain_), folder = library.parent_path();
    return {"-no-hip-rt", "-L" + folder.string(), "-Xlinker", library, "-Xlinker", "-rpath=" + folder.string()};
  }

  /// The user's -Werror must not trip over what was added for them.
  static Arguments quietly(const Arguments& arguments) {
    return arguments.empty()
               ? arguments
               : Arguments{"--start-no-unused-arguments"} + arguments + Arguments{"--end-no-unused-arguments"};
  }

  const toolchain::Toolchain& toolchain_;
  Persona persona_;
  Arguments kept_, targets_;
  std::string language_ = "none";     ///< From the user's last -x.
  std::string lastLanguage_ = "none"; ///< From the last -x of `kept_`.
  bool hasInput_ = false, compilesHip_ = false, namesRuntime_ = false;
};

} // namespace

Command compilerCommand(const toolchain::Toolchain& toolchain, Persona persona, const Arguments& arguments) {
  return Translation(toolchain, persona, arguments).command();
}

} // namespace drywave::stand_in
