// STREAM's triad, in double precision as the original is.
kernel void triad(global double* restrict a, global const double* restrict b, global const double* restrict c,
                  double scale) {
  const size_t i = get_global_id(0);
  a[i] = b[i] + scale * c[i];
}
