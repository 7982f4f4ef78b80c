#include "verify/results.h"

#include "object/compression.h"
#include "support/file.h"
#include "support/hash.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <zstd.h>

#include <algorithm>
#include <filesystem>

namespace drywave::verify {
namespace {

namespace fs = std::filesystem;

constexpr size_t hashDigits = 64;
constexpr std::chrono::days lifetime{14};

std::string contentsName(const std::string& hash) { return hash + ".zst"; }
std::string runName(const std::string& key) { return key + ".json"; }

bool startsWithHash(const std::string& name) {
  return std::min(name.find_first_not_of("0123456789abcdef"), name.size()) == hashDigits;
}

void store(const std::string& path, ByteView contents) try { writeFile(path, contents); } catch (const Error& error) {
  throw ResultsFailure(error.what());
}

} // namespace

Results::Results(Strings folders) : folders_(std::move(folders)) {
  createFolder(folders_.front());
  for (const std::string& folder : folders_)
    if (!isFolder(folder))
      throw invalidInput("{} is not a folder", folder);
}

std::string Results::locate(const std::string& name) const {
  for (const std::string& folder : folders_)
    if (std::string path = fs::path(folder) / name; isFile(path)) {
      utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
      return path;
    }
  return {};
}

std::string Results::put(ByteView contents) const {
  std::string hash = hashOf(contents);
  Bytes packed(ZSTD_compressBound(contents.size()));
  const size_t size = ZSTD_compress(packed.data(), packed.size(), contents.data(), contents.size(), 1);
  if (ZSTD_isError(size) != 0)
    throw ResultsFailure(ZSTD_getErrorName(size));
  // It is written even if it is there, since that one may be damaged.
  store(fs::path(folders_.front()) / contentsName(hash), ByteView(packed).first(size));
  return hash;
}

Bytes Results::get(const std::string& hash, uint64_t bytes) const {
  const std::string path = locate(contentsName(hash));
  try {
    Bytes contents = object::decompress(object::Compression::Zstd, MappedFile(path).bytes(), bytes).bytes;
    if (hashOf(contents) != hash)
      throw invalidInput("its hash is wrong");
    return contents;
  } catch (const Error& error) {
    std::remove(path.c_str());
    throw ResultsFailure(fmt::format("the stored result {} was damaged ({}), and has been removed; verify again",
                                     contentsName(hash), error.what()));
  }
}

void Results::keep(const std::string& key, const Run& run) const {
  store(fs::path(folders_.front()) / runName(key), asBytes(run.json()));
}

std::optional<Run> Results::find(const std::string& key) const {
  const std::string path = locate(runName(key));
  std::optional<Run> run = path.empty() ? std::nullopt : Run::parse(readTextFile(path));
  if (!run)
    return std::nullopt;
  const auto isThere = [&](const std::string& hash) {
    return hash.size() == hashDigits && startsWithHash(hash) && !locate(contentsName(hash)).empty();
  };
  for (const auto& [name, output] : run->outputs)
    if (!std::ranges::all_of(output.frames, isThere) || !std::ranges::all_of(output.marks, isThere))
      return std::nullopt;
  return run;
}

std::string Results::keepPicture(const std::string& name, ByteView png) const {
  const fs::path folder = fs::path(folders_.front()) / "pictures";
  createFolder(folder);
  const std::string path = folder / (name + ".png");
  store(path, png);
  return fs::proximate(path);
}

void Results::prune() const {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folders_.front(), ignored))
    if (startsWithHash(entry.path().filename()) &&
        entry.last_write_time(ignored) < fs::file_time_type::clock::now() - lifetime)
      fs::remove(entry, ignored);
}

std::string asFileName(std::string_view name) {
  constexpr size_t longest = 70, digitsKept = 12;
  std::string plain;
  for (const unsigned char letter : name) {
    const bool isPlain =
        std::isalnum(letter) != 0 || letter == '-' || letter == '_' || (letter == '.' && !plain.empty());
    plain += isPlain ? std::string(1, static_cast<char>(letter)) : fmt::format("%{:02X}", letter);
  }
  return plain.size() <= longest ? plain
                                 : plain.substr(0, longest - digitsKept) + hashOf(asBytes(name)).substr(0, digitsKept);
}

} // namespace drywave::verify
