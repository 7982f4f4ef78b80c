extern "C" __global__ void scale(float* data, float factor) { data[threadIdx.x] *= factor; }
namespace image {
__global__ void fill(int* data, int value) { data[threadIdx.x] = value; }
} // namespace image
