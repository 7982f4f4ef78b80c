#pragma once

#include "object/kernel.h"
#include "support/bytes.h"
#include "target/target.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace drywave::object {

/// A loadable part of the image. Bytes past `contents` are zero.
struct Segment {
  uint64_t address = 0, size = 0;
  ByteView contents;
  bool writable = false, executable = false;
};

struct Symbol {
  std::string_view name;
  uint64_t address = 0;
  uint64_t size = 0; ///< A function that states none reaches to the next one, or to the end of its section.
  bool function = false;
};

struct SourceLine {
  std::string file, function;
  unsigned line = 0, column = 0;
};

/// A linked AMDGPU ELF file, versions 4 to 6. Addresses are those of the image when it is loaded at zero.
/// Const members may be called from many threads.
class CodeObject {
public:
  /// Checks and indexes `bytes`, which `owner` keeps alive.
  CodeObject(ByteView bytes, std::shared_ptr<const void> owner);
  CodeObject(CodeObject&&) noexcept;
  CodeObject& operator=(CodeObject&&) noexcept;
  ~CodeObject();

  ByteView bytes() const;
  const target::TargetId& target() const;
  unsigned version() const;

  std::span<const Kernel> kernels() const;
  /// By mangled name; null when there is none.
  const Kernel* findKernel(std::string_view name) const;
  /// Those that are defined in the image, by rising address.
  std::span<const Symbol> symbols() const;
  const Symbol* findSymbol(std::string_view name) const;
  const Symbol* functionAt(uint64_t address) const;

  std::span<const Segment> segments() const;
  uint64_t imageSize() const;
  /// Copies the segments into `image`, which is zeroed and `imageSize()` long, and relocates them to its address.
  void load(std::span<uint8_t> image) const;
  /// The same for an image that the code will see at `address`.
  void load(std::span<uint8_t> image, uint64_t address) const;
  /// The executable bytes from `address` to the end of their segment; empty when there is no code there.
  ByteView codeAt(uint64_t address) const;

  /// The metadata's "id:count:sizes:format" entries, for code that prints through a buffer.
  std::span<const std::string> printfFormats() const;

  /// The line of `address`, then the lines from which it was inlined. Empty without line tables.
  std::vector<SourceLine> sourceLines(uint64_t address) const;

private:
  struct Contents;
  std::unique_ptr<Contents> contents_;
};

std::string demangle(std::string_view name);

} // namespace drywave::object
