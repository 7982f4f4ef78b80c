// `drywave extract`: copies code objects and NVIDIA modules out of whatever holds them.
#pragma once

#include "inspect/item.h"

namespace drywave::inspect {

struct ExtractedFile {
  std::string path;
  object::Entry entry;
  Place place;
  std::string_view form;
};

enum class Overwrite : uint8_t { No, Yes };

/// Writes nothing unless all of the file can be read and every name is free, or holds the same bytes already.
std::vector<ExtractedFile> extract(const std::string& file, const Filter& filter, const std::string& folder,
                                   Overwrite overwrite);

void printText(std::span<const ExtractedFile> files);
void printJson(std::span<const ExtractedFile> files);

} // namespace drywave::inspect
