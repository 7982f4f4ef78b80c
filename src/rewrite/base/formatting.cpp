// patch.h prints registers as text, but includes only fmt's light header, which declares this and no more.
#include <fmt/format.h>

template auto fmt::formatter<fmt::string_view>::format(const fmt::string_view&, fmt::format_context& context) const
    -> decltype(context.out());
