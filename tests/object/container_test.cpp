#include "object/compression.h"
#include "object/container.h"
#include "samples.h"
#include "support/process.h"

#include <gtest/gtest.h>
#include <zlib.h>
#include <zstd.h>

namespace drywave::object {
namespace {

using namespace samples;
using target::TargetId;

void append(Bytes& bytes, ByteView more) { bytes.insert(bytes.end(), more.begin(), more.end()); }

void appendNumber(Bytes& bytes, uint64_t number, size_t size = 8) {
  append(bytes, {reinterpret_cast<const uint8_t*>(&number), size});
}

/// Each entry holds its own name.
Bytes plainBundle(std::vector<std::string> ids) {
  for (std::string& id : ids)
    id.insert(0, "hipv4-amdgcn-amd-amdhsa--");
  ids.insert(ids.begin(), "host-x86_64-unknown-linux-gnu-");
  Bytes bytes;
  append(bytes, asBytes("__CLANG_OFFLOAD_BUNDLE__"));
  appendNumber(bytes, ids.size());
  for (const std::string& id : ids) {
    appendNumber(bytes, bytes.size() + 24);
    appendNumber(bytes, id.size());
    appendNumber(bytes, id.size());
    append(bytes, asBytes(id));
  }
  return bytes;
}

Bytes compressedBundle(ByteView plain, unsigned version, Compression method) {
  Bytes stream(plain.size() + 100);
  uLongf size = stream.size();
  if (method == Compression::Zlib)
    compress(stream.data(), &size, plain.data(), plain.size());
  else
    size = ZSTD_compress(stream.data(), size, plain.data(), plain.size(), 1);

  const size_t sizeBytes = version == 3 ? 8 : 4;
  Bytes bytes{'C', 'C', 'O', 'B'};
  appendNumber(bytes, version, 2);
  appendNumber(bytes, method == Compression::Zlib ? 0 : 1, 2);
  if (version > 1)
    appendNumber(bytes, 16 + 2 * sizeBytes + size, sizeBytes);
  appendNumber(bytes, plain.size(), sizeBytes);
  appendNumber(bytes, truncatedMd5(plain));
  append(bytes, ByteView(stream).first(size));
  return bytes;
}

std::string readError(ByteView bytes) {
  return errorOf([&] { readBundles(bytes, nullptr); });
}

TEST(Container, ReadsClangsBundlesPlainAndCompressed) {
  const Bytes plain = hipKernel({"gfx90a:xnack+", "gfx11-generic"}, {.emit = toolchain::Emit::Bundle});
  const TemporaryFolder folder;
  writeFile(folder / "sample.hip", hipSource);
  const ProcessResult compressed =
      runProcess({{toolchain::Toolchain::find().compiler, "-xhip", "-nogpuinc", "-nogpulib", "--offload-device-only",
                   "--offload-compress", "--offload-arch=gfx90a:xnack+,gfx11-generic", folder / "sample.hip", "-c",
                   "-o", folder / "bundle"}});
  ASSERT_TRUE(compressed.status.succeeded()) << compressed.errors;
  ASSERT_TRUE(readTextFile(folder / "bundle").starts_with("CCOB"));

  for (const std::vector<Bundle>& bundles : {readBundles(plain, nullptr), readBundles(folder / "bundle")}) {
    ASSERT_EQ(bundles.size(), 1);
    EXPECT_EQ(bundles[0].entries.size(), 2);
    const CodeObject code = bundles[0].select(TargetId::parse("gfx1151"))->open();
    EXPECT_EQ(code.target().str(), "gfx11-generic");
    EXPECT_NE(code.findKernel("scale"), nullptr);
  }
}

TEST(Container, ReadsEveryKindOfBundleInOneFile) {
  const Bytes plain = plainBundle({"gfx900", "gfx942"});
  Bytes file = plain;
  for (const unsigned version : {1, 2, 3}) {
    for (const Compression method : {Compression::Zlib, Compression::Zstd}) {
      const Bytes compressed = compressedBundle(plain, version, method);
      EXPECT_EQ(readBundleInMemory(compressed.data()).targetNames(), "gfx900, gfx942");
      append(file, compressed);
      file.resize(file.size() + (version - 1) * 5);
    }
  }
  const std::vector<Bundle> bundles = readBundles(file, nullptr);
  ASSERT_EQ(bundles.size(), 7);
  for (const Bundle& bundle : bundles) {
    EXPECT_FALSE(bundle.entries.at(0).target);
    EXPECT_EQ(asText(bundle.entries.at(1).bytes), "hipv4-amdgcn-amd-amdhsa--gfx942");
  }
}

TEST(Container, FindsBundlesInHostFiles) {
  const Bytes host = build("host.hip", "__attribute__((device)) int counter = 1;", {"gfx1030"},
                           {.emit = toolchain::Emit::Object, .flags = {"-nogpuinc"}});
  const std::vector<Bundle> bundles = readBundles(host, nullptr);
  ASSERT_EQ(bundles.size(), 1);
  EXPECT_NE(bundles[0].entries.at(0).open().findSymbol("counter"), nullptr);
  EXPECT_EQ(errorOf([] { readBundles("/proc/self/exe"); }),
            "invalid: /proc/self/exe: this host file holds no GPU code: it has no .hip_fatbin section");
}

TEST(Container, MeasuresARawCodeObjectInMemory) {
  const Bytes bytes = hipKernel({"gfx950"});
  const Bundle bundle = readBundleInMemory(bytes.data());
  EXPECT_EQ(bundle.targetNames(), "gfx950");
  EXPECT_EQ(bundle.entries[0].bytes.size(), bytes.size());
  EXPECT_EQ(errorOf([] { readBundleInMemory("text"); }),
            "invalid: the memory holds neither a code object nor an offload bundle");
}

TEST(Bundle, SelectsWhatTheDeviceWouldLoad) {
  const Bytes bytes = plainBundle({"gfx11-generic", "gfx1101", "gfx90a:xnack+", "gfx90a:xnack-", "gfx942:xnack+"});
  const Bundle bundle = readBundles(bytes, nullptr)[0];
  const auto selected = [&](std::string_view device) {
    const Entry* entry = bundle.select(TargetId::parse(device));
    return entry != nullptr ? entry->targetName : "none";
  };
  EXPECT_EQ(selected("gfx1101"), "gfx1101");
  EXPECT_EQ(selected("gfx1100"), "gfx11-generic");
  EXPECT_EQ(selected("gfx90a"), "gfx90a:xnack-");
  EXPECT_EQ(selected("gfx90a:xnack+"), "gfx90a:xnack+");
  EXPECT_EQ(selected("gfx942"), "gfx942:xnack+");
  EXPECT_EQ(selected("gfx942:xnack-"), "none");
  EXPECT_EQ(selected("gfx1201"), "none");
}

TEST(Container, SaysWhyItRefusesAFile) {
  EXPECT_TRUE(readError({}).starts_with("invalid: this is neither a code object"));
  EXPECT_EQ(readError(plainBundle({})), "invalid: the offload bundle holds no GPU code");
  Bytes followed = plainBundle({"gfx942"});
  const size_t end = followed.size();
  followed.push_back('x');
  EXPECT_EQ(readError(followed), fmt::format("invalid: what follows at offset {:#x} is no offload bundle", end));

  Bytes huge = compressedBundle(plainBundle({"gfx942"}), 3, Compression::Zstd);
  huge[20] = 3;
  EXPECT_TRUE(readError(huge).contains("but its header states")) << readError(huge);
  huge[23] = 0x7f;
  EXPECT_TRUE(readError(huge).contains("larger than 16 GiB")) << readError(huge);
}

TEST(Container, RefusesEveryTruncationAndAllDamageToCompressedContents) {
  const Bytes plain = plainBundle({"gfx942", "gfx1100"});
  for (size_t size = 0; size < plain.size(); ++size)
    ASSERT_TRUE(readError(ByteView(plain).first(size)).starts_with("invalid")) << size;
  for (const unsigned version : {1, 2, 3}) {
    for (const Compression method : {Compression::Zlib, Compression::Zstd}) {
      const Bytes good = compressedBundle(plain, version, method);
      for (size_t offset = 0; offset < good.size(); ++offset) {
        ASSERT_TRUE(readError(ByteView(good).first(offset)).starts_with("invalid")) << offset;
        Bytes damaged = good;
        damaged[offset] ^= 0xff;
        ASSERT_NE(readError(damaged), "no error") << offset;
      }
    }
  }
}

} // namespace
} // namespace drywave::object
