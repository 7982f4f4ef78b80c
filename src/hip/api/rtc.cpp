// hiprtc. Its calls have results of their own, need no device, and leave HIP's last error alone.
#include "device/options.h"
#include "hip/handles.h"
#include "hip/reporting.h"
#include "hip/rtc/link.h"
#include "support/error.h"
#include "support/file.h"

#include <algorithm>
#include <cstring>

namespace drywave::hip {

enum class RtcResult : int {
  Success,
  OutOfMemory,
  ProgramCreationFailure,
  InvalidInput,
  InvalidProgram,
  InvalidOption,
  Compilation,
  BuiltinOperationFailure,
  NoNameExpressionsAfterCompilation,
  NoLoweredNamesBeforeCompilation,
  NameExpressionNotValid,
  InternalError,
  Linking = 100,
};

struct RtcProgram {
  rtc::Program program;
  std::optional<rtc::Result> result;
  bool isBitcode = false;
  std::string log;
};

struct RtcLink {
  /// Where the program wants to be told something.
  struct Log {
    char* buffer = nullptr;
    size_t size = 0;

    void write(std::string_view text) const {
      if (buffer != nullptr && size != 0)
        buffer[text.copy(buffer, size - 1)] = 0;
    }
  };

  std::vector<std::string> flags;
  Log information, errors;
  std::vector<rtc::LinkInput> inputs;
  Bytes code;
};

namespace {

using enum RtcResult;

struct RtcRefusal {
  RtcResult result;
};

void demand(bool condition, RtcResult result = InvalidInput) {
  if (!condition)
    throw RtcRefusal{result};
}

template <typename T>
Handles<T>& handles() {
  static auto& handles = *new Handles<T>;
  return handles;
}

/// `onBadHandle` is the result when the program or link is not one that exists.
template <typename Body>
RtcResult attempt(Body body, RtcResult onBadHandle = InvalidProgram) {
  try {
    body();
    return Success;
  } catch (const RtcRefusal& refusal) {
    return refusal.result;
  } catch (const Refusal&) {
    return onBadHandle;
  } catch (const std::bad_alloc&) {
    return OutOfMemory;
  } catch (const std::exception&) {
    return InternalError;
  }
}

/// Runs `step`. If it fails, its message goes to `log`, and the call gives `result`.
template <typename Step>
auto logged(std::string& log, RtcResult result, Step step) {
  try {
    return step();
  } catch (const Error& error) {
    log = std::string(error.what()) + '\n';
    throw RtcRefusal{result};
  }
}

std::vector<std::string> stringsOf(const char* const* strings, ptrdiff_t count) {
  demand(count == 0 || (count > 0 && strings != nullptr && std::count(strings, strings + count, nullptr) == 0));
  return {strings, strings + count};
}

rtc::Options optionsFrom(const std::vector<std::string>& words) {
  return rtc::Options::parse(words, device::Options::fromEnvironment().target.asDevice());
}

enum class Part : uint8_t { Log, Code, Bitcode };

/// A log ends in a NUL, unless it is empty.
ByteView partOf(const RtcProgram* handle, Part part) {
  const RtcProgram& program = *handles<RtcProgram>().find(handle);
  if (part == Part::Log)
    return asBytes({program.log.c_str(), program.log.empty() ? 0 : program.log.size() + 1});
  demand(program.result && program.isBitcode == (part == Part::Bitcode));
  return program.result->code;
}

RtcResult tellSize(const RtcProgram* program, Part part, size_t* size) {
  return attempt([&] {
    demand(size != nullptr);
    *size = partOf(program, part).size();
  });
}

RtcResult tell(const RtcProgram* program, Part part, char* buffer) {
  return attempt([&] {
    demand(buffer != nullptr);
    std::ranges::copy(partOf(program, part), buffer);
  });
}

/// The options that are left out tune NVIDIA's linker, and AMD's hiprtc passes over them too.
void configure(RtcLink& link, std::span<const int> options, void* const* values) {
  constexpr int informationLog = 3, informationSize = 4, errorLog = 5, errorSize = 6, optimisation = 7, last = 24,
                flags = 10000, flagCount = 10001;
  const auto valueOf = [&](int option) {
    const size_t index = std::ranges::find(options, option) - options.begin();
    return index < options.size() ? std::optional(values[index]) : std::nullopt;
  };
  const auto numberOf = [&](int option) { return reinterpret_cast<uintptr_t>(valueOf(option).value_or(nullptr)); };
  for (const int option : options)
    demand((option >= 0 && option <= last) || option == flags || option == flagCount, InvalidOption);

  link.information = {reinterpret_cast<char*>(numberOf(informationLog)), numberOf(informationSize)};
  link.errors = {reinterpret_cast<char*>(numberOf(errorLog)), numberOf(errorSize)};
  link.flags = stringsOf(reinterpret_cast<const char* const*>(numberOf(flags)), numberOf(flagCount));
  if (valueOf(optimisation))
    link.flags.push_back(fmt::format("-O{}", std::min<unsigned>(numberOf(optimisation), 3)));
}

void addInput(const RtcLink* link, rtc::LinkInput::Kind kind, Bytes contents) {
  demand(kind >= rtc::LinkInput::Kind::Bitcode && kind <= rtc::LinkInput::Kind::Archive && !contents.empty());
  handles<RtcLink>().find(link)->inputs.push_back({kind, std::move(contents)});
}

} // namespace

extern "C" {

const char* hiprtcGetErrorString(RtcResult result) {
  constexpr std::array names{"HIPRTC_SUCCESS",
                             "HIPRTC_ERROR_OUT_OF_MEMORY",
                             "HIPRTC_ERROR_PROGRAM_CREATION_FAILURE",
                             "HIPRTC_ERROR_INVALID_INPUT",
                             "HIPRTC_ERROR_INVALID_PROGRAM",
                             "HIPRTC_ERROR_INVALID_OPTION",
                             "HIPRTC_ERROR_COMPILATION",
                             "HIPRTC_ERROR_BUILTIN_OPERATION_FAILURE",
                             "HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION",
                             "HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION",
                             "HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID",
                             "HIPRTC_ERROR_INTERNAL_ERROR"};
  if (result == Linking)
    return "HIPRTC_ERROR_LINKING";
  return static_cast<size_t>(result) < names.size() ? names[static_cast<size_t>(result)] : "Invalid HIPRTC error code";
}

/// AMD's has said 9.0 in every release.
RtcResult hiprtcVersion(int* major, int* minor) {
  return attempt([&] {
    demand(major != nullptr && minor != nullptr);
    *major = 9;
    *minor = 0;
  });
}

RtcResult hiprtcCreateProgram(RtcProgram** handle, const char* source, const char* name, int headerCount,
                              const char* const* headers, const char* const* headerNames) {
  return attempt([&] {
    demand(handle != nullptr, InvalidProgram);
    demand(source != nullptr);
    rtc::Program program{{name != nullptr && *name != 0 ? name : "program", source}};
    const std::vector<std::string> names = stringsOf(headerNames, headerCount);
    const std::vector<std::string> texts = stringsOf(headers, headerCount);
    for (int i = 0; i < headerCount; ++i)
      program.headers.push_back({names[i], texts[i]});
    *handle = handles<RtcProgram>().add(std::make_shared<RtcProgram>(std::move(program)));
  });
}

RtcResult hiprtcDestroyProgram(RtcProgram** handle) {
  return attempt([&] {
    demand(handle != nullptr);
    handles<RtcProgram>().remove(*handle);
    *handle = nullptr;
  });
}

RtcResult hiprtcAddNameExpression(RtcProgram* handle, const char* expression) {
  return attempt([&] {
    demand(expression != nullptr);
    RtcProgram& program = *handles<RtcProgram>().find(handle);
    demand(!program.result, NoNameExpressionsAfterCompilation);
    demand(*expression != 0, NameExpressionNotValid);
    program.program.nameExpressions.emplace_back(expression);
  });
}

RtcResult hiprtcCompileProgram(RtcProgram* handle, int optionCount, const char* const* words) {
  return attempt([&] {
    RtcProgram& program = *handles<RtcProgram>().find(handle);
    program.result.reset();
    const rtc::Options options =
        logged(program.log, InvalidOption, [&] { return optionsFrom(stringsOf(words, optionCount)); });
    program.result = logged(program.log, Compilation, [&] { return rtc::compile(program.program, options); });
    program.isBitcode = options.relocatable;
    program.log = program.result->warnings;
  });
}

RtcResult hiprtcGetLoweredName(RtcProgram* handle, const char* expression, const char** name) {
  return attempt([&] {
    demand(expression != nullptr && name != nullptr);
    const RtcProgram& program = *handles<RtcProgram>().find(handle);
    demand(program.result.has_value(), NoLoweredNamesBeforeCompilation);
    const auto found = program.result->loweredNames.find(expression);
    demand(found != program.result->loweredNames.end(), NameExpressionNotValid);
    *name = found->second.c_str();
  });
}

RtcResult hiprtcGetProgramLogSize(RtcProgram* program, size_t* size) { return tellSize(program, Part::Log, size); }
RtcResult hiprtcGetProgramLog(RtcProgram* program, char* log) { return tell(program, Part::Log, log); }
RtcResult hiprtcGetCodeSize(RtcProgram* program, size_t* size) { return tellSize(program, Part::Code, size); }
RtcResult hiprtcGetCode(RtcProgram* program, char* code) { return tell(program, Part::Code, code); }
RtcResult hiprtcGetBitcodeSize(RtcProgram* program, size_t* size) { return tellSize(program, Part::Bitcode, size); }
RtcResult hiprtcGetBitcode(RtcProgram* program, char* bitcode) { return tell(program, Part::Bitcode, bitcode); }

RtcResult hiprtcLinkCreate(unsigned optionCount, const int* options, void* const* values, RtcLink** handle) {
  return attempt([&] {
    demand(handle != nullptr && (optionCount == 0 || (options != nullptr && values != nullptr)));
    const auto link = std::make_shared<RtcLink>();
    configure(*link, {options, optionCount}, values);
    *handle = handles<RtcLink>().add(link);
  });
}

RtcResult hiprtcLinkDestroy(RtcLink* link) {
  return attempt([&] { handles<RtcLink>().remove(link); }, InvalidInput);
}

RtcResult hiprtcLinkAddData(RtcLink* link, rtc::LinkInput::Kind kind, const uint8_t* data, size_t size) {
  return attempt([&] { addInput(link, kind, data != nullptr ? Bytes(data, data + size) : Bytes()); }, InvalidInput);
}

RtcResult hiprtcLinkAddFile(RtcLink* link, rtc::LinkInput::Kind kind, const char* path) {
  return attempt(
      [&] {
        demand(path != nullptr);
        demand(isFile(path), ProgramCreationFailure);
        addInput(link, kind, readFile(path));
      },
      InvalidInput);
}

RtcResult hiprtcLinkComplete(RtcLink* handle, void** code, size_t* size) {
  return attempt(
      [&] {
        RtcLink& link = *handles<RtcLink>().find(handle);
        demand(code != nullptr && size != nullptr && !link.inputs.empty());
        try {
          rtc::Result result = rtc::link(link.inputs, optionsFrom(link.flags));
          link.information.write(result.warnings);
          link.code = std::move(result.code);
        } catch (const Error& error) {
          if (link.errors.buffer == nullptr) // Nothing else could tell the user why.
            reportRefusal(error.what());
          link.errors.write(error.what());
          throw RtcRefusal{Linking};
        }
        *code = link.code.data();
        *size = link.code.size();
      },
      InvalidInput);
}

} // extern "C"
} // namespace drywave::hip
