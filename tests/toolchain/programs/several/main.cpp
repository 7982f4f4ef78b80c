// A program whose kernel, in one file, uses a function and a variable of another.
#include <hip/hip_runtime.h>

#include <cstdio>

void launchScale(int* value);

int main() {
  int value = 5;
  int* onDevice = nullptr;
  if (hipMalloc(&onDevice, sizeof value) != hipSuccess ||
      hipMemcpy(onDevice, &value, sizeof value, hipMemcpyHostToDevice) != hipSuccess)
    return 1;
  launchScale(onDevice);
  if (hipMemcpy(&value, onDevice, sizeof value, hipMemcpyDeviceToHost) != hipSuccess)
    return 1;
  std::printf("%d\n", value);
}
