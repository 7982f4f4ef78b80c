#include "verify/saving.h"

#include "support/file.h"
#include "support/npy.h"

namespace drywave::verify {
namespace {

void save(const std::string& folder, const std::string& name, std::optional<unsigned> frame, const Layout& layout,
          ByteView elements) {
  createFolder(folder);
  const npy::Layout stored{layout.element().numpyName(),
                           layout.shape.empty() ? std::vector{layout.count()} : layout.shape};
  writeFile(fmt::format("{}/{}{}.npy", folder, asFileName(name), frame ? fmt::format("-{}", *frame) : ""),
            npy::format({stored, elements}));
}

} // namespace

void saveInputs(const Case& testCase, const std::string& folder) {
  for (size_t index = 0; index < testCase.buffers.size() && !testCase.capture; ++index) {
    const Buffer& buffer = testCase.buffers[index];
    const bool varies = buffer.contents.changesEachFrame();
    for (unsigned frame = 0; buffer.role != Buffer::Role::Out && frame < (varies ? testCase.frames : 1); ++frame)
      save(fmt::format("{}/inputs/{}", folder, asFileName(testCase.name)),
           buffer.name.empty() ? fmt::format("buffer{}", index + 1) : buffer.name,
           varies ? std::optional(frame) : std::nullopt, buffer.layout, buffer.contents.at(frame, buffer.layout).bytes);
  }
}

void saveOutputs(const Trial& trial, const Results& results, const std::string& folder) {
  if (!trial.run || trial.run->end != Run::End::Completed)
    return;
  for (const Buffer& buffer : trial.testCase.buffers) {
    const Strings frames = buffer.isOutput() ? trial.run->outputs.at(buffer.name).frames : Strings();
    for (unsigned frame = 0; frame < frames.size(); ++frame)
      save(fmt::format("{}/{}/{}", folder, trial.subject.built.name(), asFileName(trial.testCase.name)), buffer.name,
           frames.size() > 1 ? std::optional(frame) : std::nullopt, buffer.layout,
           results.get(frames[frame], buffer.layout.bytes));
  }
}

} // namespace drywave::verify
