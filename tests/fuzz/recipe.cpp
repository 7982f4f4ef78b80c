// A recipe: its tables, the matrix that they make, and its cases.
#include "fuzz.h"
#include "support/npy.h"
#include "verify/case.h"
#include "workflow/matrix.h"

#include <algorithm>

namespace drywave {
namespace {

/// Writes the files that the seeds name, and returns the path for the recipe.
std::string prepareProject() {
  const TemporaryFolder& folder = fuzz::scratch();
  const std::string zeros(64, '\0');
  createFolder(folder / "capture");
  for (const char* name : {"blend.hip", "fill.hip", "images.hip", "plain.hip", "window_attention.hip", "expected.txt"})
    writeFile(folder / name, "text");
  for (const char* name : {"data.bin", "frame-0.bin", "frame-1.bin", "capture/args.bin", "capture/alloc-0.bin"})
    writeFile(folder / name, zeros);
  writeFile(folder / "kernel.ptx", ".version 8.0 .target sm_89");
  writeFile(folder / "known.supp", "race:plain.hip:3");
  writeFile(folder / "capture/manifest.txt", "kernel blend\nlaunch 4 2 1 64 1 1 0\nalloc 0 1000 64\npointer 0 0 0\n");
  writeFile(folder / "expected.npy", npy::format({{"<f8", {2, 4}}, asBytes(zeros)}));
  return folder / "drywave.toml";
}

/// Such a recipe is valid, but what it gives depends on the machine's files.
bool mayLeaveItsFolder(const workflow::Node& node) {
  return node.text.starts_with('/') || node.text.starts_with('\\') || node.text.contains("..") ||
         std::ranges::any_of(node.children, mayLeaveItsFolder);
}

} // namespace

void fuzz::parse(ByteView input) {
  constexpr uint64_t largestBuffer = 1 << 12;
  static const std::string path = prepareProject();
  writeFile(path, input);
  workflow::Node root = workflow::readDocument(path);
  workflow::expandVariables(root, {});
  if (mayLeaveItsFolder(root))
    return;

  const workflow::Recipe recipe = workflow::Recipe::read(path);
  attempt([&] {
    require(!selectCombinations(recipe, {.onlyDefaults = input.size() % 2 == 0}).empty(), "a recipe builds something");
  });
  verify::DataFiles files(recipe.folder);
  for (const verify::Case& testCase : verify::Suite::read(recipe, files).cases)
    for (const verify::Buffer& buffer : testCase.buffers)
      if (buffer.layout.bytes <= largestBuffer)
        require(buffer.contents.at(testCase.frames - 1, buffer.layout).bytes.size() == buffer.layout.bytes,
                "a buffer's contents have its size");
}

} // namespace drywave
