#include "support/limits.h"

#include "support/error.h"

namespace drywave::limits {

void checkSize(std::string_view subject, uint64_t bytes, uint64_t limit) {
  const bool isLarge = limit >= gibibyte;
  if (bytes > limit)
    throw invalidInput("{} is larger than {} {}, which is the most that drywave takes", subject,
                       limit / (isLarge ? gibibyte : mebibyte), isLarge ? "GiB" : "MiB");
}

} // namespace drywave::limits
