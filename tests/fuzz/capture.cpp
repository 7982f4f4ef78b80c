// A capture's folder, and moving it to other addresses.
#include "capture/relocation.h"
#include "fuzz.h"
#include "support/text_file.h"

namespace drywave {

void fuzz::parse(ByteView input) {
  const TemporaryFolder folder(scratch().path());
  for (const auto& [name, contents] : filesIn(input))
    if (isPlainFileName(name))
      writeFile(folder / name, contents);
  const capture::Capture capture = capture::Capture::read(folder.path());

  std::vector<uint64_t> addresses;
  while (addresses.size() < capture.allocations.size())
    addresses.push_back((addresses.size() + 1) << 32);
  const capture::Relocation relocation(capture, addresses);
  require(relocation.arguments().size() == capture.arguments.size(), "the arguments keep their size");
  for (size_t index = 0; index < addresses.size(); ++index) {
    Bytes contents = relocation.contents(index);
    relocation.restore(index, contents);
  }

  capture.write(folder / ".copy");
  std::string hash;
  attempt([&] { hash = capture::Capture::read(folder / ".copy").hash(); });
  require(hash == capture.hash(), "a capture that is written reads back the same");
}

} // namespace drywave
