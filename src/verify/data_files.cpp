#include "verify/data_files.h"

#include "support/checksum.h"
#include "support/file.h"
#include "support/npy.h"
#include "workflow/names.h"

#include <filesystem>

namespace drywave::verify {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view frameMark = "{frame}";

std::string nameInFrame(std::string name, unsigned frame) {
  for (size_t place = 0; (place = name.find(frameMark, place)) != std::string::npos;)
    name.replace(place, frameMark.size(), std::to_string(frame));
  return name;
}

void takeOffHeader(DataFile& file) {
  const npy::Array array = npy::parse(file.elements.bytes);
  file.elements.bytes = array.elements;
  file.layout = {array.elements.size(), NumberType::ofNumpy(array.layout.type), array.layout.shape};
  if (file.layout.type == nullptr)
    file.layout.shape.clear();
}

} // namespace

Blob Blob::holding(Bytes bytes) {
  const auto owner = std::make_shared<const Bytes>(std::move(bytes));
  return {owner, *owner};
}

bool namesEachFrame(const Node& name) { return name.string().contains(frameMark); }

const DataFile& DataFiles::load(const std::string& name) {
  if (const auto known = files_.find(name); known != files_.end())
    return known->second;
  const std::string path = fs::path(folder_) / name;
  if (!isFile(path))
    throw invalidInput("there is no file {}", path);
  const MappedFile mapped(path);
  DataFile file{sha256Of(mapped.bytes()), {mapped.owner(), mapped.bytes()}, {mapped.bytes().size()}};
  try {
    if (name.ends_with(".npy"))
      takeOffHeader(file);
  } catch (const Error& error) {
    throw error.within(name);
  }
  return files_[name] = std::move(file);
}

std::vector<DataFile> DataFiles::open(const Node& name, unsigned frames) {
  const std::string pattern = workflow::pathFrom(name);
  std::vector<DataFile> files;
  for (unsigned frame = 0; frame < (namesEachFrame(name) ? frames : 1); ++frame) {
    const std::string file = nameInFrame(pattern, frame);
    files.push_back(workflow::blame(name, [&] { return load(file); }));
    const Layout &first = files.front().layout, &last = files.back().layout;
    if (last.bytes == 0)
      throw name.error("{} is empty", file);
    if (last.bytes != first.bytes || last.type != first.type)
      throw name.error("{} differs in size or type from the file of frame 0", file);
  }
  return files;
}

std::string DataFiles::openFolder(const Node& name) {
  const fs::path relative = workflow::pathFrom(name), path = folder_ / relative;
  if (!isFolder(path))
    throw name.error("there is no folder {}", path.string());
  for (const fs::path& entry : fs::directory_iterator(path))
    if (entry.extension() == ".bin" || entry.extension() == ".txt")
      workflow::blame(name, [&] { load(relative / entry.filename()); });
  return path;
}

std::vector<workflow::HashedFile> DataFiles::hashes() const {
  std::vector<workflow::HashedFile> all;
  all.reserve(files_.size());
  for (const auto& [name, file] : files_)
    all.push_back({name, file.sha256});
  return all;
}

} // namespace drywave::verify
