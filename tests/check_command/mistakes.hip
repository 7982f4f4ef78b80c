// Makes the mistakes that its arguments name. The tests find lines by their comments.
#include <hip/hip_runtime.h>

#include <string>

__global__ void fill(int* values, unsigned last) {
  if (threadIdx.x <= last)
    values[threadIdx.x] = 1; // the store
}

__global__ void hurry(int* values) {
  int value;
  asm volatile("global_load_dword %0, %1, off" : "=v"(value) : "v"(values));
  values[1] = value; // the early read
}

__global__ void trap() { __builtin_trap(); } // the trap

__managed__ int managedVariable;

/// Made before the runtime starts, and so destroyed late.
struct Kept {
  int* values = nullptr;
  ~Kept() { (void)hipFree(values); } // the last free
} kept;

int main(int argc, char** argv) {
  (void)hipMalloc(&kept.values, 40); // the allocation
  (void)hipMemset(kept.values, 0, 40);
  for (int index = 1; index < argc; ++index) {
    const std::string action = argv[index];
    int* other = nullptr;
    if (action == "behave" || action == "overrun")
      fill<<<1, 64>>>(kept.values, action == "behave" ? 9 : 10);
    if (action == "hurry")
      hurry<<<1, 1>>>(kept.values);
    if (action == "trap")
      trap<<<1, 1>>>();
    if (action == "leak" || action == "dangle")
      (void)hipMalloc(&other, 123); // the other allocation
    if (action == "dangle") {
      (void)hipFree(other); // the early free
      fill<<<1, 1>>>(other, 0);
    }
    (void)hipDeviceSynchronize();
    if (action == "fail")
      return 5;
  }
}
