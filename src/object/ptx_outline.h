// What can be told of PTX without parsing it, and so also of modules with instructions that drywave refuses.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace drywave::object {

/// The 89 of ".target sm_89". Empty unless the text starts as PTX must.
std::optional<unsigned> targetOfPtx(std::string_view text);

/// The kernels that the text defines, in its order.
std::vector<std::string> kernelsOfPtx(std::string_view text);

} // namespace drywave::object
