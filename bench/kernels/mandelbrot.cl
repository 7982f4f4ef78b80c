// The set is chaotic at its edge, so every rounding is spelled out and the counts can be checked exactly.
kernel void mandelbrot(global int* counts, int size, float step, int limit) {
  const int column = get_global_id(0), row = get_global_id(1);
  const float real = fma(column, step, -2.0f), imaginary = fma(row, step, -1.25f);

  float x = 0, y = 0;
  int count = 0;
  for (; count < limit && fma(x, x, y * y) <= 4; ++count) {
    const float next = fma(x, x, fma(-y, y, real));
    y = fma(2 * x, y, imaginary);
    x = next;
  }
  counts[row * size + column] = count;
}
