#include "check/origins.h"

#include "object/line_table.h"
#include "support/error.h"
#include "support/file.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <filesystem>
#include <map>

namespace drywave::check {
namespace {

constexpr size_t rememberedFrees = 4096;

std::vector<void*> currentStack() {
  std::vector<void*> frames(32);
  frames.resize(backtrace(frames.data(), static_cast<int>(frames.size())));
  return frames;
}

std::filesystem::path fileOf(const link_map& library) {
  std::error_code ignored;
  return std::filesystem::canonical(*library.l_name != '\0' ? library.l_name : "/proc/self/exe", ignored);
}

struct Caller {
  explicit Caller(const void* address) {
    dladdr1(address, &symbol, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP);
  }

  Dl_info symbol{};
  link_map* library = nullptr;
};

} // namespace

/// The line tables of the program and its libraries.
class Origins::Symbols {
public:
  /// From the program's call of the runtime out to `main`, or to the start of its thread.
  std::vector<object::SourceLine> linesOf(const Stack& stack) {
    std::vector<object::SourceLine> lines;
    for (const void* returnAddress : stack) {
      const char* call = static_cast<const char*>(returnAddress) - 1;
      const Caller caller(call);
      const std::filesystem::path file = caller.library != nullptr ? fileOf(*caller.library) : "";
      if (file.empty() || file.parent_path() == ownFolder_)
        continue;
      if (file.filename().string().starts_with("libc.so"))
        break;
      const uint64_t address = reinterpret_cast<uint64_t>(call) - caller.library->l_addr;
      std::vector<object::SourceLine> found = linesAt(file, address);
      if (found.empty())
        found = {{.file = fmt::format("{}+{:#x}", file.string(), address),
                  .function = caller.symbol.dli_sname != nullptr ? object::demangle(caller.symbol.dli_sname) : ""}};
      std::ranges::move(found, std::back_inserter(lines));
    }
    return lines;
  }

private:
  struct Library {
    explicit Library(const std::string& path) : file(path), lines(file.bytes()) {}

    MappedFile file;
    object::LineTable lines;
  };

  std::vector<object::SourceLine> linesAt(const std::string& file, uint64_t address) {
    try {
      return libraries_.try_emplace(file, file).first->second.lines.linesAt(address);
    } catch (const Error&) {
      return {};
    }
  }

  /// Where drywave's libraries are, whose frames tell the user nothing.
  std::filesystem::path ownFolder_ =
      fileOf(*Caller(reinterpret_cast<const void*>(&currentStack)).library).parent_path();
  std::map<std::string, Library> libraries_;
};

Origins::Origins() = default;
Origins::~Origins() = default;

void Origins::noteMade(const void* start) {
  History history{reinterpret_cast<uint64_t>(start), currentStack()};
  const std::lock_guard lock(mutex_);
  live_[reinterpret_cast<uint64_t>(start)] = std::move(history);
}

void Origins::noteFreed(const void* start) {
  Stack stack = currentStack();
  const std::lock_guard lock(mutex_);
  if (auto known = live_.extract(reinterpret_cast<uint64_t>(start))) {
    freed_.emplace_front(std::move(known.mapped())).freed = std::move(stack);
    freed_.resize(std::min(freed_.size(), rememberedFrees));
  }
}

void Origins::explain(Finding& finding) {
  const std::lock_guard lock(mutex_);
  const uint64_t address = finding.allocation->address;
  const History* history = nullptr;
  if (const auto live = live_.find(address); !finding.allocation->freed && live != live_.end())
    history = &live->second;
  else if (const auto freed = std::ranges::find(freed_, address, &History::address);
           finding.allocation->freed && freed != freed_.end())
    history = &*freed;
  if (history == nullptr)
    return;
  if (!symbols_)
    symbols_ = std::make_unique<Symbols>();
  finding.allocatedAt = symbols_->linesOf(history->made);
  finding.freedAt = symbols_->linesOf(history->freed);
}

} // namespace drywave::check
