// Stores "abc\n".
extern "C" __attribute__((global)) void KERNEL(int* result) {
#ifdef DETOUR
  asm volatile("s_nop 1");
#endif
  *result = 0x0a636261;
}
