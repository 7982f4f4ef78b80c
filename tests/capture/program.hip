// Launches whose memory is reached in each of the ways that a capture must follow. An argument makes the last one
// fault.
#include <hip/hip_runtime.h>

struct __attribute__((packed)) Span {
  char tag;
  int *begin, *end;
};

struct Node {
  Node* next;
  long value;
};

__constant__ int factor = 1;
__device__ int calls;
__device__ int untouched = 5;

__global__ void scale(Span span) {
  if (span.begin + threadIdx.x < span.end)
    span.begin[threadIdx.x] *= factor;
  if (threadIdx.x == 0)
    ++calls;
}

namespace lists {

/// Adds up a list into its head, and closes it into a ring.
template <typename T>
__global__ void closeRing(T* head) {
  T* last = head;
  for (; last->next != nullptr; last = last->next)
    head->value += last->next->value;
  last->next = head;
}

} // namespace lists

template <typename T>
T* onDevice(std::initializer_list<T> values) {
  T* copy = nullptr;
  if (hipMalloc(&copy, values.size() * sizeof(T)) != hipSuccess ||
      hipMemcpy(copy, values.begin(), values.size() * sizeof(T), hipMemcpyHostToDevice) != hipSuccess)
    exit(1);
  return copy;
}

int main(int argc, char**) {
  onDevice({0xbad});
  int* numbers = onDevice({1, 2, 3, 4});
  const int two = 2;
  if (hipMemcpyToSymbol(factor, &two, sizeof two) != hipSuccess)
    return 1;
  for (int i = 0; i < 10; ++i)
    scale<<<1, 64, 16>>>(Span{'x', numbers + 1, numbers + 4});

  Node* tail = onDevice({Node{argc > 1 ? reinterpret_cast<Node*>(8) : nullptr, 100}});
  lists::closeRing<<<1, 1>>>(onDevice({Node{onDevice({Node{tail, 20}}), 3}}));
  return hipDeviceSynchronize() != hipSuccess;
}
