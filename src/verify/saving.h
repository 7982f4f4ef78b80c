// Buffers as .npy files, to look at, to compute a reference from, or to keep as expected results.
#pragma once

#include "verify/results.h"
#include "verify/trials.h"

namespace drywave::verify {

/// As FOLDER/inputs/CASE/NAME.npy, for each buffer that starts with contents of its own.
void saveInputs(const Case& testCase, const std::string& folder);
/// As FOLDER/CANDIDATE/CASE/NAME.npy. With several frames, NAME ends in "-FRAME".
void saveOutputs(const Trial& trial, const Results& results, const std::string& folder);

} // namespace drywave::verify
