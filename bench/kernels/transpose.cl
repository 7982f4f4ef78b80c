enum { Tile = 32, Rows = 8 };

kernel void transpose(global const float* in, global float* out, int size) {
  local float tile[Tile][Tile + 1]; // The padding keeps a column's elements in different banks.
  const int x = get_local_id(0), y = get_local_id(1);
  const int left = get_group_id(0) * Tile, top = get_group_id(1) * Tile;

  for (int i = 0; i < Tile; i += Rows)
    tile[y + i][x] = in[(top + y + i) * size + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < Tile; i += Rows)
    out[(left + y + i) * size + top + x] = tile[x][y + i];
}
