// Stands for the reader's own program. It includes nothing, so that it compiles in a moment.
struct dim3 {
  dim3(unsigned size) : x(size) {}
  unsigned x, y = 1, z = 1;
};

extern "C" {
int __hipPushCallConfiguration(dim3 grid, dim3 block, unsigned long shared = 0, void* stream = nullptr);
int hipConfigureCall(dim3 grid, dim3 block, unsigned long shared = 0, void* stream = nullptr);
int hipLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, unsigned long shared, void* stream);
int hipHostMalloc(void** pointer, unsigned long bytes, unsigned flags);
int hipDeviceSynchronize();
}

__attribute__((global)) void answer(int* result) { *result = 42; }

int main() {
  void* memory = nullptr;
  if (hipHostMalloc(&memory, sizeof(int), 0) != 0)
    return 1;
  answer<<<1, 1>>>(static_cast<int*>(memory));
  return hipDeviceSynchronize() == 0 && *static_cast<int*>(memory) == 42 ? 0 : 1;
}
