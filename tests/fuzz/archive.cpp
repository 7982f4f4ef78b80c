// A package. Checksums would stop nearly every mutation of a real archive, so the input may also list the members, in
// which "<<NAME>>" stands for the hash of an earlier one.
#include "package/archive.h"

#include "fuzz.h"
#include "package/choice.h"
#include "support/checksum.h"

namespace drywave {
namespace {

package::Files membersIn(ByteView input) {
  package::Files members;
  for (auto& [name, contents] : fuzz::filesIn(input)) {
    for (const auto& [earlier, bytes] : members) {
      const std::string mark = fmt::format("<<{}>>", earlier);
      for (size_t place = 0; (place = contents.find(mark, place)) != std::string::npos;)
        contents.replace(place, mark.size(), sha256Of(asBytes(bytes)));
    }
    members[name] = std::move(contents);
  }
  return members;
}

} // namespace

void fuzz::parse(ByteView input) {
  const std::string path = scratch() / "input.tar";
  const package::Files members = membersIn(input);
  writeFile(path, members.empty() ? std::string(asText(input)) : package::formatArchive(members, path));
  const package::Package package = package::Package::read(path);
  attempt([&] { package::choose(package, {target::TargetId::parse("gfx1100"), {{"exchange", "lds"}}}); });
  package::choose(package, {});
}

} // namespace drywave
