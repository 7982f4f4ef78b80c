// y = a * x + y in OpenCL C. With x.npy and y.npy holding 1,000 floats each:
//
//     drywave launch examples/saxpy.cl --grid 4 --block 256 \
//       --arg f32:2 --arg in:x.npy --arg inout:y.npy:result.npy --arg u32:1000
kernel void saxpy(float a, global const float* x, global float* y, uint count) {
  const size_t i = get_global_id(0);
  if (i < count)
    y[i] = a * x[i] + y[i];
}
