// Built with -mprintf-kind=buffered, and with AddressSanitizer. With an argument, the host overruns its heap.
#include "expect.h"

__global__ void greet(const char* format) {
  printf("%s %d: %.1f%%\n", "thread", static_cast<int>(threadIdx.x), 2.5);
  printf(format, -7L);
}

int main(int argc, char**) {
  char* format = shared<char>(8);
  std::snprintf(format, 8, "%%ld\n");
  greet<<<1, 1>>>(format);
  expect(hipDeviceSynchronize());
  volatile char* copy = new char[4];
  expect(hipMemcpy(const_cast<char*>(copy), format, argc > 1 ? 8 : 4, hipMemcpyDeviceToHost));
  expect(copy[0] == '%');
  delete[] copy;
}
