#include "package/archive.h"

#include "support/error.h"
#include "support/file.h"
#include "support/limits.h"
#include "support/text.h"
#include "support/text_file.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <set>

namespace drywave::package {
namespace {

namespace fs = std::filesystem;

/// A package is unpacked in memory, and a small one can claim any size.
class Tally {
public:
  void addMember(uint64_t size) {
    constexpr uint64_t mostMembers = 100'000;
    if (++members_ > mostMembers)
      throw invalidInput("a package may have {} members at most", mostMembers);
    bytes_ += std::min(size, limits::file);
    limits::checkSize("what the package holds", bytes_, limits::unpackedPackage);
  }

private:
  uint64_t members_ = 0, bytes_ = 0;
};

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

void check(const Archive& handle, la_ssize_t status) {
  if (status < ARCHIVE_OK) {
    const char* message = archive_error_string(handle.get());
    throw invalidInput("the archive is damaged: {}", message != nullptr ? message : "it ends too early");
  }
}

/// The end of the name chooses the compression.
Archive writerFor(const std::string& name, std::optional<unsigned> level) {
  checkArchiveSettings(name, level);
  Archive writer(archive_write_new(), archive_write_free);
  if (name.ends_with(".zst")) {
    check(writer, archive_write_add_filter_zstd(writer.get()));
  } else if (name.ends_with(".gz")) {
    check(writer, archive_write_add_filter_gzip(writer.get()));
    check(writer, archive_write_set_filter_option(writer.get(), "gzip", "timestamp", nullptr));
  }
  if (level && !name.ends_with(".tar"))
    check(writer,
          archive_write_set_filter_option(writer.get(), nullptr, "compression-level", std::to_string(*level).c_str()));
  // GNU's format takes long names as bytes, where POSIX's would convert them by the locale.
  check(writer, archive_write_set_format_gnutar(writer.get()));
  check(writer, archive_write_set_bytes_in_last_block(writer.get(), 1));
  return writer;
}

struct Member {
  std::string path;
  mode_t mode = AE_IFREG | 0644;
  int64_t time = 0;
  std::string linkTarget;
};

void write(const Archive& writer, const Member& member, ByteView contents = {}) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
  archive_entry_set_pathname(entry.get(), member.path.c_str());
  archive_entry_set_mode(entry.get(), member.mode);
  archive_entry_set_mtime(entry.get(), member.time, 0);
  archive_entry_set_size(entry.get(), std::ssize(contents));
  if (!member.linkTarget.empty())
    archive_entry_set_symlink(entry.get(), member.linkTarget.c_str());
  check(writer, archive_write_header(writer.get(), entry.get()));
  while (!contents.empty()) { // One call takes less than 2 GiB.
    const la_ssize_t count = archive_write_data(writer.get(), contents.data(), contents.size());
    check(writer, count == 0 ? ARCHIVE_FATAL : count);
    contents = contents.subspan(count);
  }
}

Archive newReader() {
  Archive reader(archive_read_new(), archive_read_free);
  archive_read_support_filter_zstd(reader.get());
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_format_tar(reader.get());
  return reader;
}

Archive readerOf(ByteView bytes) {
  Archive reader = newReader();
  check(reader, archive_read_open_memory(reader.get(), bytes.data(), bytes.size()));
  return reader;
}

/// Null after the last.
archive_entry* nextEntry(const Archive& reader) {
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(reader.get(), &entry);
  if (status != ARCHIVE_WARN) // As for a name that this locale cannot spell. Its bytes are still there.
    check(reader, status);
  return status == ARCHIVE_EOF ? nullptr : entry;
}

/// Goes through the headers alone, so that a refusal takes no memory.
void checkUnpackedSize(ByteView bytes) {
  const Archive reader = readerOf(bytes);
  Tally tally;
  while (archive_entry* entry = nextEntry(reader))
    tally.addMember(archive_entry_size(entry));
}

/// Without the "./" that tar may put before it, and the "/" that ends a folder.
std::string pathOf(archive_entry* entry) {
  const char* stored = archive_entry_pathname(entry);
  const std::string_view path = stored != nullptr ? stored : "";
  std::vector<std::string> parts = split(path, '/');
  if (path.starts_with('/') || std::ranges::count(parts, "..") != 0)
    throw invalidInput("the member {:?} would land outside the prefix", path);
  std::erase_if(parts, [](const std::string& part) { return part.empty() || part == "."; });
  if (!std::ranges::all_of(parts, isPlainFileName))
    throw invalidInput("the member {:?} has a name that is not plain", path);
  return join(parts, "/");
}

std::string contentsOf(const Archive& reader, uint64_t size) {
  constexpr uint64_t step = 1 << 20;
  std::string contents;
  for (la_ssize_t count = 1; count != 0 && contents.size() < size;) {
    const size_t filled = contents.size();
    contents.resize(std::min(size, filled + step));
    count = archive_read_data(reader.get(), contents.data() + filled, contents.size() - filled);
    check(reader, count);
    contents.resize(filled + count);
  }
  return contents;
}

} // namespace

std::string formatArchive(const Files& files, const std::string& name) {
  std::string bytes;
  const auto append = [](archive*, void* sink, const void* data, size_t size) -> la_ssize_t {
    static_cast<std::string*>(sink)->append(static_cast<const char*>(data), size);
    return size;
  };
  const Archive writer = writerFor(name, name.ends_with(".zst") ? std::optional(12U) : std::nullopt);
  check(writer, archive_write_open(writer.get(), &bytes, nullptr, append, nullptr));
  for (Tally tally; const auto& [path, contents] : files) {
    tally.addMember(contents.size());
    write(writer, {path}, asBytes(contents));
  }
  check(writer, archive_write_close(writer.get()));
  return bytes;
}

Files parseArchive(ByteView bytes) {
  checkUnpackedSize(bytes);
  const Archive reader = readerOf(bytes);
  Files files;
  while (archive_entry* entry = nextEntry(reader)) {
    const std::string path = pathOf(entry);
    if (archive_entry_filetype(entry) == AE_IFDIR)
      continue;
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr)
      throw invalidInput("the member {} is a link or a device, which could lead outside the prefix", path);
    if (!files.emplace(path, contentsOf(reader, archive_entry_size(entry))).second)
      throw invalidInput("the archive has two members named {}", path);
  }
  return files;
}

void checkArchiveSettings(const std::string& name, std::optional<unsigned> level) {
  if (!name.ends_with(".tar.zst") && !name.ends_with(".tar.gz") && !name.ends_with(".tar"))
    throw invalidInput("{} must end in .tar.zst, .tar.gz or .tar", name);
  if (const unsigned highest = name.ends_with(".gz") ? 9 : 19; level && *level > highest)
    throw invalidInput("{} has no compression level {}; its highest is {}", name, *level, highest);
}

void writeFolderArchive(const std::string& folder, const std::string& path, std::optional<unsigned> level,
                        int64_t time) try {
  const Archive writer = writerFor(path, level.value_or(path.ends_with(".gz") ? 1 : 3));
  check(writer, archive_write_open_filename(writer.get(), path.c_str()));
  for (const fs::path& file : std::set<fs::path>(fs::recursive_directory_iterator(folder), {})) {
    const std::string name = file.lexically_relative(folder);
    const fs::file_status status = fs::symlink_status(file);
    const bool isProgram = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
    if (fs::is_symlink(status))
      write(writer, {name, AE_IFLNK | 0777, time, fs::read_symlink(file)});
    else if (fs::is_directory(status))
      write(writer, {name, AE_IFDIR | 0755, time});
    else
      write(writer, {name, AE_IFREG | (isProgram ? 0755U : 0644U), time}, MappedFile(file).bytes());
  }
  check(writer, archive_write_close(writer.get()));
} catch (const Error& error) {
  throw error.within("cannot write " + path);
}

void unpackFolderArchive(const std::string& path, const std::string& folder) {
  constexpr size_t blockSize = 1 << 20;
  const Archive reader = newReader();
  check(reader, archive_read_open_filename(reader.get(), path.c_str(), blockSize));
  while (archive_entry* entry = nextEntry(reader)) {
    archive_entry_set_pathname(entry, (folder + '/' + archive_entry_pathname(entry)).c_str());
    check(reader, archive_read_extract(reader.get(), entry, 0));
  }
}

} // namespace drywave::package
