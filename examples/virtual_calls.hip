// Virtual calls, function pointers and recursion, with neighbouring lanes calling different functions.
#include "example.h"

struct Shape {
  __host__ __device__ virtual int area() const = 0;
};

struct Square : Shape {
  int side;
  __host__ __device__ explicit Square(int side) : side(side) {}
  __host__ __device__ int area() const override { return side * side; }
};

struct Triangle : Shape {
  int base, height;
  __host__ __device__ Triangle(int base, int height) : base(base), height(height) {}
  __host__ __device__ int area() const override { return base * height / 2; }
};

__host__ __device__ __attribute__((noinline)) int areaOf(const Shape& shape) { return shape.area(); }

__host__ __device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__host__ __device__ int cube(int n) { return n * n * n; }
__host__ __device__ int negate(int n) { return -n; }

__host__ __device__ int evaluate(int input) {
  const Square square(input);
  const Triangle triangle(input, 7);
  const Shape* shapes[] = {&square, &triangle};
  int (*const functions[])(int) = {fibonacci, cube, negate};
  return areaOf(*shapes[input % 2]) + functions[input % 3](input % 10);
}

__global__ void evaluateAll(const int* inputs, int* results) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  results[i] = evaluate(inputs[i]);
}

int main() {
  const int count = 512;
  auto values = randomIntegers<int>(count, 0, 10'000);

  const DeviceArray<int> inputs(values), results(count);
  evaluateAll<<<count / 128, 128>>>(inputs.data(), results.data());

  for (int& value : values)
    value = evaluate(value);
  expectEqual("virtual calls", results.download(), values);
}
