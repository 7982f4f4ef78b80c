// What the preloaded library asks of the one that finds and makes translations. Neither function throws: where there is
// nothing to do, or nothing can be done, it returns its first argument.
#pragma once

#include <string>
#include <vector>

namespace drywave::rewrite {

/// `image` is a code object or a bundle, which `owner` names in messages. The result has code for each of `targets`,
/// and lasts for ever.
extern "C" __attribute__((visibility("default"))) const void*
drywaveTranslateImage(const void* image, const std::vector<std::string>& targets, const char* owner);

/// The same from a file to a file, for one target.
extern "C" __attribute__((visibility("default"))) const char* drywaveTranslateFile(const char* path,
                                                                                   const std::string& target);

} // namespace drywave::rewrite
