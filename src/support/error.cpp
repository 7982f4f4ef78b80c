#include "support/error.h"

namespace drywave {

Error Error::within(std::string_view context) const { return {kind_, fmt::format("{}: {}", context, what())}; }

} // namespace drywave
