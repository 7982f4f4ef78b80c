#include "support/braces.h"

#include "support/text.h"

namespace drywave {

std::vector<std::string> expandBraces(std::string_view pattern) {
  const size_t open = pattern.find('{'), close = pattern.find('}');
  if (open == std::string_view::npos)
    return {std::string(pattern)};
  std::vector<std::string> all;
  const std::vector<std::string> endings = expandBraces(pattern.substr(close + 1));
  for (const std::string& choice : split(pattern.substr(open + 1, close - open - 1), ','))
    for (const std::string& ending : endings)
      all.push_back(std::string(pattern.substr(0, open)).append(choice).append(ending));
  return all;
}

} // namespace drywave
