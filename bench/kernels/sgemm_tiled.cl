enum { Tile = 16 };

kernel void sgemm_tiled(global const float* a, global const float* b, global float* c, int size) {
  local float tileA[Tile][Tile], tileB[Tile][Tile];
  const int x = get_local_id(0), y = get_local_id(1);
  const int column = get_global_id(0), row = get_global_id(1);

  float sum = 0;
  for (int start = 0; start < size; start += Tile) {
    tileA[y][x] = a[row * size + start + x];
    tileB[y][x] = b[(start + y) * size + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < Tile; ++i)
      sum += tileA[y][i] * tileB[i][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * size + column] = sum;
}
