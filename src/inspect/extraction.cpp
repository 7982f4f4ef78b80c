#include "inspect/extraction.h"

#include "inspect/json_writer.h"
#include "inspect/output.h"
#include "object/module_choice.h"
#include "support/error.h"
#include "support/file.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

namespace drywave::inspect {
namespace {

namespace fs = std::filesystem;

/// Whatever the text, a short piece of a name that needs no quoting and means nothing special on any system.
std::string safePiece(std::string_view text) {
  constexpr size_t longest = 60;
  std::string piece(text.substr(0, longest));
  for (char& letter : piece) {
    const bool sign = (letter == '-' || letter == '+') && &letter != piece.data();
    if (!sign && std::isalnum(static_cast<unsigned char>(letter)) == 0)
      letter = '_';
  }
  return piece.empty() ? "_" : piece;
}

/// Without its folder and its extensions.
std::string_view stemOf(std::string_view path) {
  path.remove_prefix(path.find_last_of("/\\") + 1);
  return path.substr(0, path.find('.', 1));
}

/// A name depends only on the entry's place in the file, so it is the same whatever else is extracted.
class Namer {
public:
  explicit Namer(std::string_view file) : stem_(safePiece(stemOf(file))) {}

  /// Without an extension. To be called for every entry, in order.
  std::string next(std::string_view target, const Place& place) {
    const std::string member = place.member.empty() ? "" : '.' + safePiece(stemOf(place.member));
    const std::string name = fmt::format("{}-{}{}.{}", stem_, place.bundle, member, safePiece(target));
    std::string folded = name; // Some file systems ignore case.
    std::ranges::transform(folded, folded.begin(), [](unsigned char letter) { return std::tolower(letter); });
    const unsigned uses = ++uses_[folded];
    return uses == 1 ? name : fmt::format("{}.{}", name, uses);
  }

private:
  std::string stem_;
  std::map<std::string, unsigned> uses_;
};

std::string_view extensionOf(object::Form form) {
  constexpr std::array extensions{".hsaco", ".o", ".bc"};
  return extensions[std::to_underlying(form)];
}

std::string_view extensionOf(object::NvidiaModule::Kind kind) {
  constexpr std::array extensions{".ptx", ".cubin", ".bin"};
  return extensions[std::to_underlying(kind)];
}

class Plan {
public:
  Plan(const std::string& file, const Filter& filter, fs::path folder)
      : file_(file), filter_(filter), folder_(std::move(folder)), sieve_(filter), nvidia_(file) {}

  std::vector<ExtractedFile> make() && {
    Namer namer(file_);
    const auto visit = [&](const object::Bundle& bundle, const Place& place) {
      for (const object::Entry& entry : bundle.entries)
        add(entry, place, namer.next(entry.targetName, place));
    };
    addNvidiaModules(forEachBundle(file_, visit, nvidia_.absenceOfBundles()));
    sieve_.checkAllMatched(file_);
    return std::move(files_);
  }

private:
  void add(const object::Entry& entry, const Place& place, std::string name) {
    if (filter_.module || !sieve_.passes(entry))
      return;
    const Item item(entry, place);
    if (!sieve_.namesKernels() || !sieve_.chosenFrom(item).empty())
      files_.push_back({folder_ / name.append(extensionOf(item.form())), entry, place, nameOf(item.form())});
  }

  /// Of those for the wanted architectures, all, or the one for each kernel.
  std::set<unsigned> chooseNvidiaModules() try {
    std::vector<object::NvidiaModule> suited;
    std::ranges::copy_if(object::narrowTo(nvidia_.modules(), filter_.module), std::back_inserter(suited),
                         [&](const object::NvidiaModule& module) { return sieve_.passes(module); });
    std::set<unsigned> numbers;
    if (!sieve_.namesKernels())
      for (const object::NvidiaModule& module : suited)
        numbers.insert(module.number);
    // Where there are code objects too, the kernel may be in those.
    const bool mustDefine = files_.empty() && !suited.empty();
    for (const std::string& kernel : filter_.kernels)
      if (mustDefine || !object::modulesDefining(suited, kernel).empty())
        numbers.insert(object::chooseModule(suited, kernel).module.number);
    return numbers;
  } catch (const Error& error) {
    throw error.within(file_);
  }

  void addNvidiaModules(unsigned bundlesBefore) {
    const std::set<unsigned> chosen = chooseNvidiaModules();
    std::vector namers(3, Namer(file_)); // Each kind has an extension of its own.
    for (const object::NvidiaModule& module : nvidia_.modules()) {
      std::string name = namers[std::to_underlying(module.kind)].next(module.architecture(),
                                                                      {bundlesBefore + module.fatbin, module.member});
      if (!chosen.contains(module.number))
        continue;
      NvidiaItem item = nvidia_.open(module, bundlesBefore);
      sieve_.chosenFrom(item);
      const auto contents = std::make_shared<const Bytes>(std::move(item.contents));
      files_.push_back({folder_ / name.append(extensionOf(module.kind)),
                        {module.architecture(), std::nullopt, *contents, contents},
                        item.place,
                        nameOf(module.kind)});
    }
  }

  const std::string& file_;
  const Filter& filter_;
  fs::path folder_;
  Sieve sieve_;
  NvidiaCode nvidia_;
  std::vector<ExtractedFile> files_;
};

bool needsWriting(const ExtractedFile& file, Overwrite overwrite) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(file.path, ignored);
  if (!fs::exists(status))
    return true;
  if (isFile(file.path) && std::ranges::equal(MappedFile(file.path).bytes(), file.entry.bytes))
    return false;
  if (!fs::is_regular_file(status))
    throw invalidInput("{} is in the way, and is not a plain file", file.path);
  if (overwrite == Overwrite::No)
    throw invalidInput("{} exists with other contents; --force replaces it", file.path);
  return true;
}

} // namespace

std::vector<ExtractedFile> extract(const std::string& file, const Filter& filter, const std::string& folder,
                                   Overwrite overwrite) {
  std::vector<ExtractedFile> files = Plan(file, filter, folder).make(), missing;
  std::ranges::copy_if(files, std::back_inserter(missing), [&](auto& each) { return needsWriting(each, overwrite); });
  createFolder(folder);
  for (const ExtractedFile& each : missing)
    writeFile(each.path, each.entry.bytes);
  return files;
}

void printText(std::span<const ExtractedFile> files) {
  Output out;
  for (const ExtractedFile& file : files)
    out.print("{}\n", file.path);
  out.flush();
}

void printJson(std::span<const ExtractedFile> files) {
  JsonWriter json;
  json.objects("files", files, [&](const ExtractedFile& file) {
    json.text("path", file.path);
    json.text("target", file.entry.targetName);
    json.number("bundle", file.place.bundle);
    if (!file.place.member.empty())
      json.text("member", file.place.member);
    json.text("form", file.form);
    json.number("bytes", file.entry.bytes.size());
  });
  json.finish();
}

} // namespace drywave::inspect
