#include "inspect/extraction.h"

#include "inspect/json_writer.h"
#include "inspect/output.h"
#include "support/error.h"
#include "support/file.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <map>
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
  std::string next(const object::Entry& entry, const Place& place) {
    const std::string member = place.member.empty() ? "" : '.' + safePiece(stemOf(place.member));
    const std::string name = fmt::format("{}-{}{}.{}", stem_, place.bundle, member, safePiece(entry.targetName));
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

std::vector<ExtractedFile> plan(const std::string& file, const Filter& filter, const fs::path& folder) {
  std::vector<ExtractedFile> files;
  Sieve sieve(filter);
  Namer namer(file);
  forEachBundle(file, [&](const object::Bundle& bundle, const Place& place) {
    for (const object::Entry& entry : bundle.entries) {
      std::string name = namer.next(entry, place);
      if (!sieve.passes(entry))
        continue;
      const Item item(entry, place);
      if (!sieve.namesKernels() || !sieve.chosenFrom(item).empty())
        files.push_back({folder / name.append(extensionOf(item.form())), entry, place, item.form()});
    }
  });
  sieve.checkAllMatched(file);
  return files;
}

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
  std::vector<ExtractedFile> files = plan(file, filter, folder), missing;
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
    json.text("form", nameOf(file.form));
    json.number("bytes", file.entry.bytes.size());
  });
  json.finish();
}

} // namespace drywave::inspect
