// manifest.txt has only the four kinds of line that porters' replay tools know. All else that drywave records is in
// drywave.txt beside it, so that those tools can replay drywave's captures too.
#include "capture/capture.h"

#include "support/error.h"
#include "support/file.h"
#include "support/hash.h"
#include "support/text.h"
#include "support/text_file.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <map>

namespace drywave::capture {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extrasName = "drywave.txt", argumentsName = "args.bin";
constexpr std::array<std::string_view, 3> formNames{"plain", "image", "buffer"};

std::string beforeFile(const Allocation& allocation) { return allocation.name() + ".bin"; }
std::string afterFile(const Allocation& allocation) { return fmt::format("after-{}.bin", allocation.number); }

/// The words of a line after its keyword.
class Fields {
public:
  explicit Fields(std::span<const std::string> words) : words_(words) {}

  const std::string& word() {
    if (words_.empty())
      throw invalidInput("the line ends too early");
    return std::exchange(words_, words_.subspan(1)).front();
  }

  template <typename T>
  T number(int base = 10) {
    const std::string& text = word();
    const bool hasPrefix = lowerCase(text).starts_with("0x");
    T value = 0;
    const auto [end, error] =
        std::from_chars(text.data() + (hasPrefix ? 2 : 0), text.data() + text.size(), value, hasPrefix ? 16 : base);
    if (error != std::errc() || *end != '\0')
      throw invalidInput("'{}' is not a number of {} bits", text, 8 * sizeof(T));
    return value;
  }

  Dim3 dim3() {
    const Dim3 size{number<uint32_t>(), number<uint32_t>(), number<uint32_t>()};
    if (std::min({size.x, size.y, size.z}) == 0)
      throw invalidInput("a launch has no size of zero");
    return size;
  }

  void end() const {
    if (!words_.empty())
      throw invalidInput("the line has more than it should: '{}'", join(words_, " "));
  }

private:
  std::span<const std::string> words_;
};

class Reader {
public:
  explicit Reader(fs::path folder) : folder_(std::move(folder)) {}

  Capture read() && {
    readLines(Capture::manifestName, &Reader::readManifestLine);
    if (capture_.kernel.empty() || !hasLaunch_)
      throw invalidInput("{} needs a 'kernel' line and a 'launch' line", (folder_ / Capture::manifestName).string());
    capture_.arguments = readFile(folder_ / argumentsName);
    if (isFile(folder_ / extrasName))
      readLines(extrasName, &Reader::readExtraLine);
    try {
      for (const Pointer& pointer : capture_.pointers)
        check(pointer);
    } catch (const Error& error) {
      throw error.within(folder_.string());
    }
    return std::move(capture_);
  }

private:
  void readLines(std::string_view name, void (Reader::*readLine)(const std::string&, Fields&)) {
    const std::string path = folder_ / name;
    const MappedFile file(path);
    unsigned number = 0;
    try {
      for (const std::string& line : linesOf(file.bytes())) {
        ++number;
        const std::vector<std::string> words = wordsOf(line);
        if (words.empty() || words.front().starts_with('#'))
          continue;
        Fields fields(std::span{words}.subspan(1));
        (this->*readLine)(words.front(), fields);
        fields.end();
      }
    } catch (const Error& error) {
      throw error.within(fmt::format("{}:{}", path, number));
    }
  }

  void readManifestLine(const std::string& keyword, Fields& fields) {
    if (keyword == "kernel" && capture_.kernel.empty()) {
      capture_.kernel = fields.word();
    } else if (keyword == "launch" && !std::exchange(hasLaunch_, true)) {
      capture_.grid = fields.dim3();
      capture_.block = fields.dim3();
      capture_.sharedBytes = fields.number<uint32_t>();
    } else if (keyword == "alloc") {
      readAllocation(fields);
    } else if (keyword == "pointer") {
      readPointer(fields, std::nullopt);
    } else {
      throw invalidInput("'{}' does not belong here: a manifest has one 'kernel' line, one 'launch' line, and any "
                         "number of 'alloc' and 'pointer' lines",
                         keyword);
    }
  }

  void readExtraLine(const std::string& keyword, Fields& fields) {
    if (keyword == "version") {
      if (const auto version = fields.number<unsigned>(); version > Capture::formatVersion)
        throw unsupported("it has format version {}, and this drywave reads up to {}", version, Capture::formatVersion);
    } else if (keyword == "target") {
      capture_.target = fields.word();
    } else if (keyword == "work-items") {
      capture_.workItems = fields.dim3();
    } else if (keyword == "stack") {
      capture_.stackBytes = fields.number<uint32_t>();
    } else if (keyword == "cooperative") {
      capture_.cooperative = true;
    } else if (keyword == "results") {
      capture_.hasResults = true;
    } else if (keyword == "changed") {
      Allocation& allocation = allocationIn(fields);
      allocation.after = readExactly(afterFile(allocation), allocation.before.size());
    } else if (keyword == "variable") {
      Allocation& allocation = allocationIn(fields);
      allocation.variable = fields.word();
    } else if (keyword == "inner") {
      Pointer& pointer = readPointer(fields, fields.number<unsigned>());
      pointer.form = formNamed(fields.word());
    } else {
      throw invalidInput("'{}' is not a kind of line that this file has", keyword);
    }
  }

  void readAllocation(Fields& fields) {
    Allocation allocation{fields.number<unsigned>(), fields.number<uint64_t>(16)};
    if (!indices_.try_emplace(allocation.number, capture_.allocations.size()).second)
      throw invalidInput("allocation {} is listed twice", allocation.number);
    allocation.before = readExactly(beforeFile(allocation), fields.number<uint64_t>());
    capture_.allocations.push_back(std::move(allocation));
  }

  Pointer& readPointer(Fields& fields, std::optional<unsigned> holder) {
    return capture_.pointers.emplace_back(
        Pointer{holder, fields.number<uint64_t>(), fields.number<unsigned>(), fields.number<uint64_t>()});
  }

  size_t indexOf(unsigned number) const {
    const auto found = indices_.find(number);
    if (found == indices_.end())
      throw invalidInput("there is no allocation {}", number);
    return found->second;
  }

  Allocation& allocationIn(Fields& fields) { return capture_.allocations[indexOf(fields.number<unsigned>())]; }

  static Pointer::Form formNamed(const std::string& name) {
    const auto* found = std::ranges::find(formNames, name);
    if (found == formNames.end())
      throw invalidInput("'{}' is not a form of pointer", name);
    return static_cast<Pointer::Form>(found - formNames.begin());
  }

  Bytes readExactly(const std::string& name, uint64_t size) const {
    const MappedFile file(folder_ / name);
    if (file.bytes().size() != size)
      throw invalidInput("{} has {} bytes, not {}", name, file.bytes().size(), size);
    return {file.bytes().begin(), file.bytes().end()};
  }

  uint64_t sizeOf(unsigned number) const { return capture_.allocations[indexOf(number)].before.size(); }

  void check(const Pointer& pointer) const {
    const uint64_t room = pointer.holder ? sizeOf(*pointer.holder) : capture_.arguments.size();
    if (room < sizeof(uint64_t) || pointer.offset > room - sizeof(uint64_t))
      throw invalidInput("the pointer at offset {} does not fit in the {} bytes that hold it", pointer.offset, room);
    if (pointer.delta > sizeOf(pointer.target))
      throw invalidInput("the pointer at offset {} points {} bytes into allocation {}, which has {}", pointer.offset,
                         pointer.delta, pointer.target, sizeOf(pointer.target));
  }

  fs::path folder_;
  Capture capture_;
  std::map<unsigned, size_t> indices_; ///< Of the allocations, by their numbers.
  bool hasLaunch_ = false;
};

std::string textOf(Dim3 size) { return fmt::format("{} {} {}", size.x, size.y, size.z); }

std::string manifestOf(const Capture& capture) {
  std::string text = fmt::format("kernel {}\nlaunch {} {} {}\n", capture.kernel, textOf(capture.grid),
                                 textOf(capture.block), capture.sharedBytes);
  for (const Allocation& allocation : capture.allocations)
    text += fmt::format("alloc {} {:x} {}\n", allocation.number, allocation.address, allocation.before.size());
  for (const Pointer& pointer : capture.pointers)
    if (!pointer.holder)
      text += fmt::format("pointer {} {} {}\n", pointer.offset, pointer.target, pointer.delta);
  return text;
}

std::string extrasOf(const Capture& capture) {
  std::string text = fmt::format("version {}\n", Capture::formatVersion);
  if (!capture.target.empty())
    text += fmt::format("target {}\n", capture.target);
  if (capture.workItems)
    text += fmt::format("work-items {}\n", textOf(*capture.workItems));
  if (capture.stackBytes)
    text += fmt::format("stack {}\n", *capture.stackBytes);
  if (capture.cooperative)
    text += "cooperative\n";
  if (capture.hasResults)
    text += "results\n";
  for (const Allocation& allocation : capture.allocations) {
    if (!allocation.variable.empty())
      text += fmt::format("variable {} {}\n", allocation.number, allocation.variable);
    if (allocation.after)
      text += fmt::format("changed {}\n", allocation.number);
  }
  for (const Pointer& pointer : capture.pointers)
    if (pointer.holder)
      text += fmt::format("inner {} {} {} {} {}\n", *pointer.holder, pointer.offset, pointer.target, pointer.delta,
                          formNames.at(std::to_underlying(pointer.form)));
  return text;
}

void forEachFile(const Capture& capture, const auto& visit) {
  visit(Capture::manifestName, asBytes(manifestOf(capture)));
  visit(extrasName, asBytes(extrasOf(capture)));
  visit(argumentsName, capture.arguments);
  for (const Allocation& allocation : capture.allocations) {
    visit(beforeFile(allocation), allocation.before);
    if (allocation.after)
      visit(afterFile(allocation), *allocation.after);
  }
}

} // namespace

std::string Allocation::name() const { return fmt::format("alloc-{}", number); }

Capture Capture::read(const std::string& folder) { return Reader(folder).read(); }

void Capture::write(const std::string& folder) const {
  if (isFolder(folder))
    throw invalidInput("{} exists, and a capture is never overwritten", folder);
  // A temporary folder is for its owner alone, so the capture is made inside one.
  const TemporaryFolder scratch(fs::absolute(folder).parent_path());
  const fs::path draft = scratch / "capture";
  createFolder(draft);
  forEachFile(*this, [&](std::string_view name, ByteView contents) { writeFile(draft / name, contents); });
  std::error_code error;
  fs::rename(draft, folder, error);
  if (error)
    throw invalidInput("cannot create {}: {}", folder, error.message());
}

std::string Capture::hash() const {
  Hasher hash;
  forEachFile(*this, [&](std::string_view name, ByteView contents) { hash.add(name).add(contents); });
  return hash.digest();
}

} // namespace drywave::capture
