// y = A x for a sparse A in compressed rows, with a thread for each row.
kernel void spmv(global const int* rowStarts, global const int* columns, global const float* values,
                 global const float* x, global float* y, int rows) {
  const int row = get_global_id(0);
  if (row >= rows)
    return;
  float sum = 0;
  for (int i = rowStarts[row]; i < rowStarts[row + 1]; ++i)
    sum += values[i] * x[columns[i]];
  y[row] = sum;
}
