// The code objects of a file, each opened as far as it can be.
#pragma once

#include "object/fatbin.h"
#include "object/functions.h"
#include "object/inventory.h"
#include "support/file.h"

namespace drywave::inspect {

/// Where a bundle lies in its file.
struct Place {
  unsigned bundle = 0; ///< Counted from one, through the whole file.
  std::string member;  ///< Of an archive.

  /// As in "bundle 2 (blur.o)".
  std::string str() const;
};

/// A code object of an unknown target or an old version shows the kernels of its metadata, and bitcode shows none.
class Item {
public:
  /// Damage is an invalid-input error.
  Item(object::Entry entry, Place place);
  Item(const Item&) = delete;
  Item& operator=(const Item&) = delete;

  const object::Entry& entry() const { return entry_; }
  const Place& place() const { return place_; }
  object::Form form() const { return form_; }
  /// Null when only the metadata could be read, or nothing.
  const object::CodeObject* code() const { return code_ ? &*code_ : nullptr; }
  /// Why there is no `code`.
  const std::string& obstacle() const { return obstacle_; }

  /// The kernels, then the other functions.
  std::span<const object::Function> functions() const { return functions_; }

private:
  void open();

  object::Entry entry_;
  Place place_;
  object::Form form_ = object::Form::Linked;
  std::optional<object::CodeObject> code_;
  std::string obstacle_;
  std::vector<object::Kernel> describedKernels_;
  std::vector<object::Function> functions_;
};

/// An NVIDIA module, decompressed.
struct NvidiaItem {
  const object::NvidiaModule& module;
  Place place; ///< A fatbin counts as a bundle, after AMD's.
  Bytes contents;
  std::vector<std::string> kernels;
};

/// A file's NVIDIA modules. Errors name the file.
class NvidiaCode {
public:
  explicit NvidiaCode(std::string file);

  std::span<const object::NvidiaModule> modules() const { return modules_; }
  /// A file needs no bundle if it has these.
  object::Absence absenceOfBundles() const {
    return modules_.empty() ? object::Absence::IsInvalid : object::Absence::IsFine;
  }
  NvidiaItem open(const object::NvidiaModule& module, unsigned bundlesBefore) const;

private:
  std::string file_;
  MappedFile mapping_;
  std::vector<object::NvidiaModule> modules_;
};

/// Returns how many there were. Errors name the file.
unsigned forEachBundle(const std::string& file, const std::function<void(const object::Bundle&, const Place&)>& visit,
                       object::Absence absence = object::Absence::IsInvalid);

/// What --arch and --kernel choose. An empty list chooses everything.
struct Filter {
  std::vector<std::string> targets; ///< They need not be ones that drywave knows.
  std::vector<std::string> kernels; ///< Mangled or plain.
  std::optional<unsigned> module;   ///< The number of an NVIDIA module, for `extract`.
};

/// Applies a filter, and remembers what it saw in order to explain a name that chose nothing.
class Sieve {
public:
  explicit Sieve(Filter filter);

  /// Whether the entry is for one of the targets, with any settings that those leave open.
  bool passes(const object::Entry& entry);
  std::vector<const object::Function*> chosenFrom(const Item& item);
  bool passes(const object::NvidiaModule& module) { return passes(object::Entry{module.architecture()}); }
  std::vector<std::string> chosenFrom(const NvidiaItem& item);
  bool namesKernels() const { return !filter_.kernels.empty(); }

  /// Throws an invalid-input error if some name has chosen nothing in `where`.
  void checkAllMatched(std::string_view where) const;

private:
  bool chooses(std::string_view symbol);

  Filter filter_, unmatched_;
  std::vector<std::string> targetsSeen_, kernelsSeen_;
};

/// "linked", "relocatable" or "bitcode".
std::string_view nameOf(object::Form form);
/// "ptx", "cubin" or "other".
std::string_view nameOf(object::NvidiaModule::Kind kind);
/// "none", "zlib", "zstd" or "lz4".
std::string_view nameOf(std::optional<object::Compression> compression);

} // namespace drywave::inspect
