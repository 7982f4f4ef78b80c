// A plain bundle is a magic string, a count, and for each entry its offset, size and name. It states no size of its
// own: it ends where its last entry does.
//
// A compressed bundle wraps a plain one. After "CCOB" come a version and a method, of 16 bits each; the size of the
// whole (absent in version 1); the size of the contents; and a hash of them. Sizes have 64 bits from version 3 on.
#include "object/offload_bundle.h"

#include "object/compression.h"
#include "object/identity.h"
#include "support/bits.h"
#include "support/byte_reader.h"
#include "support/error.h"
#include "support/limits.h"

#include <algorithm>

namespace drywave::object {
namespace {

constexpr std::string_view plainMagic = "__CLANG_OFFLOAD_BUNDLE__", compressedMagic = "CCOB";

Bundle takePlainBundle(ByteView& rest, const std::shared_ptr<const void>& owner) {
  ByteReader reader(rest, "the offload bundle");
  if (asText(reader.take(plainMagic.size())) != plainMagic)
    throw invalidInput("the compressed bundle holds something other than an offload bundle");
  Bundle bundle;
  uint64_t end = 0;
  for (auto left = reader.read<uint64_t>(); left != 0; --left) {
    const auto offset = reader.read<uint64_t>(), size = reader.read<uint64_t>();
    const std::string_view id = asText(reader.take(reader.read<uint64_t>()));
    if (id.empty())
      throw invalidInput("the offload bundle has an entry without a name");
    const ByteView contents = reader.slice(offset, size);
    end = std::max(end, offset + size);
    if (!id.starts_with("host-")) {
      const std::string_view name = withoutTriple(id);
      bundle.entries.push_back({std::string(name), target::TargetId::tryParse(name), contents, owner});
    }
  }
  rest = rest.subspan(std::max(end, reader.offset()));
  return bundle;
}

Bundle takeCompressedBundle(ByteView& rest) {
  ByteReader reader(rest, "the compressed bundle");
  reader.skip(compressedMagic.size());
  const auto version = reader.read<uint16_t>(), method = reader.read<uint16_t>();
  if (version < 1 || version > 3)
    throw unsupported("the compressed bundle has version {}; drywave reads versions 1 to 3", version);
  if (method > 1)
    throw invalidInput("the compressed bundle names the unknown method {}", method);

  const auto readSize = [&] { return version == 3 ? reader.read<uint64_t>() : reader.read<uint32_t>(); };
  const ByteView whole = version == 1 ? rest : reader.slice(0, readSize());
  const uint64_t plainSize = readSize();
  const auto hash = reader.read<uint64_t>();
  if (whole.size() < reader.offset())
    throw invalidInput("the compressed bundle claims to be shorter than its header");
  limits::checkSize("what the compressed bundle holds", plainSize, limits::unpackedBundle);

  Decompressed plain =
      decompress(method == 0 ? Compression::Zlib : Compression::Zstd, whole.subspan(reader.offset()), plainSize);
  if (truncatedMd5(plain.bytes) != hash)
    throw invalidInput("the compressed bundle is damaged: its contents do not match its hash");
  rest = rest.subspan(version == 1 ? reader.offset() + plain.consumed : whole.size());

  const auto owner = std::make_shared<const Bytes>(std::move(plain.bytes));
  ByteView contents = *owner;
  return takePlainBundle(contents, owner);
}

} // namespace

bool isOffloadBundle(ByteView bytes) {
  return asText(bytes).starts_with(compressedMagic) || asText(bytes).starts_with(plainMagic);
}

Bundle takeOffloadBundle(ByteView& rest, const std::shared_ptr<const void>& owner) {
  return asText(rest).starts_with(compressedMagic) ? takeCompressedBundle(rest) : takePlainBundle(rest, owner);
}

void appendOffloadBundle(Bytes& file, std::span<const Entry> entries) {
  constexpr uint64_t alignment = 4096;
  const auto append = [&](ByteView bytes) { file.insert(file.end(), bytes.begin(), bytes.end()); };
  const auto appendNumber = [&](uint64_t number) {
    append({reinterpret_cast<const uint8_t*>(&number), sizeof number});
  };

  file.resize(roundUp(file.size(), alignment));
  append(asBytes(plainMagic));
  appendNumber(entries.size());
  uint64_t offset = alignment; // One page has room for the names of all targets.
  for (const Entry& entry : entries) {
    const std::string id = "hipv4-amdgcn-amd-amdhsa--" + entry.targetName;
    for (const uint64_t number : {offset, entry.bytes.size(), id.size()})
      appendNumber(number);
    append(asBytes(id));
    offset += roundUp(entry.bytes.size(), alignment);
  }
  for (const Entry& entry : entries) {
    file.resize(roundUp(file.size(), alignment));
    append(entry.bytes);
  }
}

} // namespace drywave::object
