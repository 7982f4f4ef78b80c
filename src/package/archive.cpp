#include "package/archive.h"

#include "support/error.h"
#include "support/text.h"
#include "support/text_file.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

namespace drywave::package {
namespace {

/// An archive is unpacked in memory, and a small one can claim any size.
constexpr uint64_t maxUnpackedBytes = uint64_t{4} << 30;

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

void check(const Archive& handle, la_ssize_t status) {
  if (status < ARCHIVE_OK) {
    const char* message = archive_error_string(handle.get());
    throw invalidInput("the archive is damaged: {}", message != nullptr ? message : "it ends too early");
  }
}

void chooseCompression(const Archive& writer, const std::string& name) {
  if (name.ends_with(".tar.zst")) {
    check(writer, archive_write_add_filter_zstd(writer.get()));
    check(writer, archive_write_set_filter_option(writer.get(), "zstd", "compression-level", "12"));
  } else if (name.ends_with(".tar.gz")) {
    check(writer, archive_write_add_filter_gzip(writer.get()));
    check(writer, archive_write_set_filter_option(writer.get(), "gzip", "timestamp", nullptr));
  } else if (!name.ends_with(".tar")) {
    throw invalidInput("{} must end in .tar.zst, .tar.gz or .tar", name);
  }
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
  const Archive writer(archive_write_new(), archive_write_free);
  chooseCompression(writer, name);
  // GNU's format takes long names as bytes, where POSIX's would convert them by the locale.
  check(writer, archive_write_set_format_gnutar(writer.get()));
  check(writer, archive_write_set_bytes_in_last_block(writer.get(), 1));
  check(writer, archive_write_open(writer.get(), &bytes, nullptr, append, nullptr));
  for (const auto& [path, contents] : files) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), path.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_size(entry.get(), std::ssize(contents));
    check(writer, archive_write_header(writer.get(), entry.get()));
    check(writer, archive_write_data(writer.get(), contents.data(), contents.size()));
  }
  check(writer, archive_write_close(writer.get()));
  return bytes;
}

Files parseArchive(ByteView bytes) {
  const Archive reader(archive_read_new(), archive_read_free);
  archive_read_support_filter_zstd(reader.get());
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_format_tar(reader.get());
  check(reader, archive_read_open_memory(reader.get(), bytes.data(), bytes.size()));

  Files files;
  uint64_t room = maxUnpackedBytes;
  for (archive_entry* entry = nullptr;;) {
    const int status = archive_read_next_header(reader.get(), &entry);
    if (status == ARCHIVE_EOF)
      return files;
    if (status != ARCHIVE_WARN) // As for a name that this locale cannot spell. Its bytes are still there.
      check(reader, status);
    const std::string path = pathOf(entry);
    if (archive_entry_filetype(entry) == AE_IFDIR)
      continue;
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr)
      throw invalidInput("the member {} is a link or a device, which could lead outside the prefix", path);
    const uint64_t size = archive_entry_size(entry);
    if (size > room)
      throw invalidInput("the archive unpacks to more than {} GiB", maxUnpackedBytes >> 30);
    room -= size;
    if (!files.emplace(path, contentsOf(reader, size)).second)
      throw invalidInput("the archive has two members named {}", path);
  }
}

} // namespace drywave::package
