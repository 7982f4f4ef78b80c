enum { Block = 256 };

// The pull of all bodies on each. A body is a position and, in w, a mass.
kernel void nbody(global const float4* bodies, global float4* accelerations, int count, float softening) {
  local float4 tile[Block];
  const int thread = get_local_id(0);
  const float4 self = bodies[get_global_id(0)];

  float ax = 0, ay = 0, az = 0;
  for (int start = 0; start < count; start += Block) {
    tile[thread] = bodies[start + thread];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < Block; ++i) {
      const float dx = tile[i].x - self.x, dy = tile[i].y - self.y, dz = tile[i].z - self.z;
      const float inverse = rsqrt(dx * dx + dy * dy + dz * dz + softening);
      const float pull = tile[i].w * inverse * inverse * inverse;
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  accelerations[get_global_id(0)] = (float4)(ax, ay, az, 0);
}
