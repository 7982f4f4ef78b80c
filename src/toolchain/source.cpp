#include "toolchain/source.h"

#include "object/fatbin.h"
#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

#include <array>

namespace drywave::toolchain {
namespace {

struct FileType {
  const char* extension;
  Language language;
  const char* clangType;
};

constexpr auto fileTypes = std::to_array<FileType>({
    {".hip", Language::Hip, "hip"},
    {".cu", Language::Hip, "hip"},
    {".cpp", Language::Hip, "hip"},
    {".cc", Language::Hip, "hip"},
    {".cxx", Language::Hip, "hip"},
    {".cl", Language::OpenCl, "cl"},
    {".s", Language::Assembly, "assembler"},
    {".asm", Language::Assembly, "assembler"},
    {".S", Language::Assembly, "assembler-with-cpp"},
    {".ll", Language::LlvmIr, "ir"},
    {".bc", Language::LlvmIr, "ir"},
    {".ptx", Language::Ptx, "ir"},
    {".c", Language::HostC, "c"},
    {".o", Language::HostBinary, "none"},
    {".a", Language::HostBinary, "none"},
    {".so", Language::HostBinary, "none"},
});

} // namespace

Source Source::classify(const std::string& path) {
  const MappedFile readable(path);
  std::vector<std::string> extensions;
  for (const FileType& type : fileTypes) {
    if (path.ends_with(type.extension))
      return {path, type.language, type.clangType};
    extensions.emplace_back(type.extension);
  }
  throw invalidInput("cannot tell the language of {}: its name must end in one of {}, unless it holds an NVIDIA fatbin",
                     path, join(extensions, " "));
}

Source Source::classifyForKernels(const std::string& path) {
  return isPtxSource(path) ? Source{path, Language::Ptx, "ir"} : classify(path);
}

Source Source::asSycl() const {
  if (isCppSource(path))
    return {path, Language::Sycl, "c++"};
  if (!isHostOnly())
    throw invalidInput("{} is not SYCL, whose files end in .cpp, .cc or .cxx; compile it on its own", path);
  return *this;
}

bool isCppSource(const std::string& path) {
  return path.ends_with(".cpp") || path.ends_with(".cc") || path.ends_with(".cxx");
}

bool isPtxSource(const std::string& path) {
  if (isDeviceSource(path))
    return path.ends_with(".ptx");
  const MappedFile file(path);
  try {
    return !object::findNvidiaModules(file.bytes()).empty();
  } catch (const Error& error) {
    throw error.within(path);
  }
}

bool isDeviceSource(const std::string& path) {
  for (const FileType& type : fileTypes)
    if (path.ends_with(type.extension))
      return !Source{path, type.language}.isHostOnly();
  return false;
}

std::string Source::stem() const {
  const std::string name = split(path, '/').back();
  return name.substr(0, name.rfind('.'));
}

} // namespace drywave::toolchain
