// Each export is a jump through a pointer, so forwarding needs no signatures. As in lazy binding by the dynamic linker,
// the pointer first leads to code that saves the argument registers, finds the real function and goes on to it.
// The stubs are weak: the few functions that this library defines itself take their place.
#include "hip/shim/stubs.h"

const int drywave::hip::hipMajor = DRYWAVE_HIP_MAJOR;

asm(R"(
  .pushsection .text
.Lresolve:
  .cfi_startproc
  .irp register, rdi, rsi, rdx, rcx, r8, r9, r11
    push %\register
    .cfi_adjust_cfa_offset 8
  .endr
  sub $64, %rsp
  .cfi_adjust_cfa_offset 64
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    movq %xmm\number, 8 * \number(%rsp)
  .endr
  mov %r11, %rdi
  call drywaveResolve@PLT
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    movq 8 * \number(%rsp), %xmm\number
  .endr
  add $64, %rsp
  .cfi_adjust_cfa_offset -64
  .irp register, r11, r9, r8, rcx, rdx, rsi, rdi
    pop %\register
    .cfi_adjust_cfa_offset -8
  .endr
  test %rax, %rax
  jz 1f
  jmp *%rax
1:
  mov 16(%r11), %rax
  ret
  .cfi_endproc

  # 801 is hipErrorNotSupported.
  .macro export name, implementation, refusal=801
    .section .rodata
  1:
    .ifb \implementation
      .asciz "\name"
    .else
      .asciz "\implementation"
    .endif
    .data
    .p2align 3
  2:
    .quad .Lresolve, 1b, \refusal
    .text
    .weak \name
    .type \name, @function
  \name:
    lea 2b(%rip), %r11
    jmp *(%r11)
  .endm
)"
#include "exports.inc"
    ".popsection");
