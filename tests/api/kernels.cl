__attribute__((visibility("protected"))) volatile global int offset = 5;

kernel void reverse(global int* values, local int* buffer) {
  buffer[get_local_id(0)] = values[get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  values[get_local_id(0)] = buffer[get_local_size(0) - 1 - get_local_id(0)] + offset;
}

kernel void store(global int* place, int value) {
  printf("storing %d\n", value);
  *place = value;
}

kernel void spin(volatile global int* flag) {
  while (true)
    *flag = 1;
}
