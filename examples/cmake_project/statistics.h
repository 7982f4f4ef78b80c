#pragma once

#include <vector>

// Both compute on the GPU, and throw when it reports an error.
int sumOf(const std::vector<int>& values);
int waveSizeOfKernels();
