kernel void sgemm_naive(global const float* a, global const float* b, global float* c, int size) {
  const int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int i = 0; i < size; ++i)
    sum += a[row * size + i] * b[i * size + column];
  c[row * size + column] = sum;
}
