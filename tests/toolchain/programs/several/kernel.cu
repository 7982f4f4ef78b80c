extern __device__ int offset;
__device__ int triple(int value);

__global__ void scale(int* value) { value[threadIdx.x] = triple(*value) + offset; }

void launchScale(int* value) { scale<<<1, 1>>>(value); }
