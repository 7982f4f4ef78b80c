__device__ int offset = 100;

__device__ int triple(int value) { return 3 * value; }
