#include "fixture.h"

#include "support/installation.h"
#include "support/text.h"

namespace drywave::package {

Shipping::Shipping() {
  fs::copy(installation::root() + "/tests/package/project", path(""), fs::copy_options::recursive);
}

Outcome Shipping::call(const std::string& arguments) const { return drywave(split(arguments, ' ')); }

Outcome Shipping::expect(const std::string& arguments, int status, std::string_view message) const {
  Outcome outcome = call(arguments);
  EXPECT_EQ(outcome.status, status) << arguments << '\n' << outcome;
  EXPECT_THAT(outcome.errors, HasSubstr(message)) << arguments;
  return outcome;
}

void Shipping::verifyAll() const { expect("verify out --engine interp", 0); }

std::string Shipping::candidate(const std::string& label) const {
  for (const fs::path& folder : fs::directory_iterator(path("out")))
    if (folder.filename().string().starts_with(label))
      return "out/" + folder.filename().string();
  throw std::runtime_error("there is no candidate " + label);
}

Files Shipping::tree(const std::string& folder) const {
  Files files;
  std::error_code absent;
  for (fs::recursive_directory_iterator entry(path(folder), absent); entry != end(entry); ++entry)
    if (entry->path().filename() == ".drywave")
      entry.disable_recursion_pending();
    else if (isFile(entry->path()))
      files[entry->path().lexically_relative(path(folder))] = readTextFile(entry->path());
  return files;
}

} // namespace drywave::package
