// The numbers that reports give for a kernel, and that `diff` compares.
#pragma once

#include "inspect/item.h"
#include "object/occupancy.h"

#include <array>

namespace drywave::inspect {

/// Empty where the file does not tell.
using Count = std::optional<uint64_t>;

inline std::string textOf(Count count) { return count ? std::to_string(*count) : "-"; }

struct RegisterCounts {
  uint32_t vgprs, accVgprs, sgprs;
};

/// As the metadata counts them. `code` is needed only for a kernel that has none.
RegisterCounts registersOf(const object::CodeObject* code, const object::Kernel& kernel);

struct Figures {
  Count vgprs, accVgprs, sgprs, vgprSpills, sgprSpills, lds, scratch, occupancy;
  Count waveSize, maxBlockThreads, kernargBytes, codeBytes;
  std::optional<object::Occupancy::Limit> limit;
};

/// A function that is no kernel has only `codeBytes`.
Figures figuresOf(const Item& item, const object::Function& function);

struct Figure {
  std::string_view key;   ///< In JSON.
  std::string_view label; ///< In text.
  Count Figures::* count;
};

inline constexpr std::array allFigures = std::to_array<Figure>({
    {"vgprs", "VGPRs", &Figures::vgprs},
    {"accVgprs", "AccVGPRs", &Figures::accVgprs},
    {"sgprs", "SGPRs", &Figures::sgprs},
    {"vgprSpills", "VGPR spills", &Figures::vgprSpills},
    {"sgprSpills", "SGPR spills", &Figures::sgprSpills},
    {"lds", "LDS", &Figures::lds},
    {"scratch", "scratch", &Figures::scratch},
    {"occupancy", "occupancy", &Figures::occupancy},
    {"waveSize", "wave size", &Figures::waveSize},
    {"maxBlockThreads", "largest block", &Figures::maxBlockThreads},
    {"kernargBytes", "argument bytes", &Figures::kernargBytes},
    {"codeBytes", "code bytes", &Figures::codeBytes},
});

} // namespace drywave::inspect
