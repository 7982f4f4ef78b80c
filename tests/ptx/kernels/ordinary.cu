// Ten ordinary kernels, for nvcc and for HIP. ordinary.ptx is what nvcc 13.0 makes of them:
//
//     nvcc -arch=compute_89 -ptx ordinary.cu
//
// All take the same parameters: n x n floats, as many integers below n, and room for n x n results.
extern "C" {

__global__ void saxpy(const float* in, const int*, float* out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n * n; i += blockDim.x * gridDim.x)
    out[i] = 2.5f * in[i] + out[i];
}

__global__ void naiveProduct(const float* in, const int*, float* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n)
    return;
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += in[y * n + k] * in[k * n + x];
  out[y * n + x] = sum;
}

__global__ void tiledProduct(const float* in, const int*, float* out, int n) {
  __shared__ float left[16][16], right[16][16];
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  float sum = 0;
  for (int tile = 0; tile < n; tile += 16) {
    left[threadIdx.y][threadIdx.x] = in[y * n + tile + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = in[(tile + threadIdx.y) * n + x];
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  out[y * n + x] = sum;
}

__global__ void blur(const float* __restrict__ in, const int*, float* __restrict__ out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx)
      sum += in[min(max(y + dy, 0), n - 1) * n + min(max(x + dx, 0), n - 1)];
  out[y * n + x] = sum / 9;
}

__global__ void transpose(const float* in, const int*, float* out, int n) {
  __shared__ float tile[16][17];
  tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * 16 + threadIdx.y) * n + blockIdx.x * 16 + threadIdx.x];
  __syncthreads();
  out[(blockIdx.x * 16 + threadIdx.y) * n + blockIdx.y * 16 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void reduce(const float* in, const int*, float* out, int n) {
  __shared__ float sums[256];
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n * n; i += blockDim.x * gridDim.x)
    sum += in[i];
  sums[threadIdx.x] = sum;
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (threadIdx.x < half)
      sums[threadIdx.x] += sums[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x == 0)
    out[blockIdx.x] = sums[0];
}

__global__ void histogram(const float*, const int* keys, float* out, int n) {
  __shared__ unsigned counts[256];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n * n; i += blockDim.x * gridDim.x)
    atomicAdd(&counts[keys[i] % 256], 1u);
  __syncthreads();
  out[blockIdx.x * 256 + threadIdx.x] = counts[threadIdx.x];
}

__global__ void sparseProduct(const float* in, const int* columns, float* out, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n * n / 16)
    return;
  float sum = 0;
  for (int i = row * 16; i < row * 16 + columns[row] % 16; ++i)
    sum += in[i] * in[columns[i]];
  out[row] = sum;
}

__global__ void gravity(const float* in, const int*, float* out, int n) {
  const float4* bodies = reinterpret_cast<const float4*>(in);
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 self = bodies[i];
  float x = 0, y = 0, z = 0;
  for (int j = 0; j < n; ++j) {
    const float4 other = bodies[j];
    const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
    const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.25f);
    const float force = other.w * inverse * inverse * inverse;
    x += dx * force, y += dy * force, z += dz * force;
  }
  out[3 * i] = x, out[3 * i + 1] = y, out[3 * i + 2] = z;
}

__global__ void softmax(const float* in, const int*, float* out, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n)
    return;
  float most = in[row], sum = 0;
  for (int i = 1; i < n; ++i)
    most = fmaxf(most, in[i * n + row]);
  for (int i = 0; i < n; ++i)
    sum += expf(in[i * n + row] - most);
  for (int i = 0; i < n; ++i)
    out[i * n + row] = expf(in[i * n + row] - most) / sum;
}
}
