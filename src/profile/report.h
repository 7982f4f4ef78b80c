#pragma once

#include "profile/profile.h"

namespace drywave::profile {

/// For a terminal.
std::string summaryOf(const Profile& profile);
std::string lcovOf(const Profile& profile);
/// One page that needs nothing else. It shows the sources that can still be read.
std::string pageOf(const Profile& profile);

/// Writes profile.json, coverage.info and profile.html.
void writeReports(const Profile& profile, const std::string& folder);

// Each of these is a percentage, and empty where there is nothing to measure.
std::string shareOf(uint64_t part, uint64_t whole);
inline std::string laneUseOf(const Counts& counts) { return shareOf(counts.activeVectorLanes, counts.vectorLanes); }
inline std::string coalescingOf(const Counts& counts) {
  return shareOf(counts.usefulBytes, counts.segments * segmentBytes);
}
inline std::string conflictsOf(const Counts& counts) { return shareOf(counts.ldsConflicts, counts.ldsPasses); }

/// As in "1,024".
std::string withCommas(uint64_t number);

} // namespace drywave::profile
