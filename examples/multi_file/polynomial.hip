#include "../example.h"
#include "polynomial.h"

__constant__ int polynomial[degree + 1];

__global__ void evaluate(int* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count)
    return;
  int result = 0;
  for (int coefficient : polynomial)
    result = result * values[i] + coefficient;
  values[i] = result;
}

void setPolynomial(const int (&coefficients)[degree + 1]) {
  check(hipMemcpyToSymbol(HIP_SYMBOL(polynomial), coefficients, sizeof coefficients));
}

void applyPolynomial(int* values, int count) { evaluate<<<blocksFor(count, 64), 64>>>(values, count); }
