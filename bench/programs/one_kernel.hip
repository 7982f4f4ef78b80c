// Launches one kernel, or with an argument makes no HIP call at all.
#include "../../examples/example.h"

__global__ void number(int* values) { values[threadIdx.x] = threadIdx.x; }

int main(int argc, char**) {
  if (argc > 1)
    return 0;
  const DeviceArray<int> values(256);
  number<<<1, 256>>>(values.data());
  return values.download()[255] == 255 ? 0 : 1;
}
