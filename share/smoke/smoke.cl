// See smoke.hip.
kernel void smoke(global uint* results) {
  const uint i = get_global_id(0);
  results[i] = (uint)(hypot(3.0F * i, 4.0F * i) + 1.5F);
}
