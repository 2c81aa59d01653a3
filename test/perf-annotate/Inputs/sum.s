# sum.c by hand, so that no compiler's choices reach the golden files.
  .file 1 "/build" "sum.c"
  .text
  .globl _start, sum, once, report, overflow
  .type sum, @function
sum:
  .loc 1 7
  pushq %rbx
  .loc 1 8
  xorl %eax, %eax
  .loc 1 9
  xorl %ebx, %ebx
  testq %rsi, %rsi
  jle .Ldone
.Lloop:
  .loc 1 10
  movq (%rdi,%rbx,8), %rdx
.Lmix:
  .loc 1 3
  movq %rdx, %rcx
  sarq $13, %rcx
  xorq %rcx, %rdx
  .loc 1 4
  imulq scale(%rip), %rdx
.Lmix_end:
  .loc 1 10
  addq %rdx, %rax
  .loc 1 11
  js sum.cold
.Lnext:
  .loc 1 9
  incq %rbx
  cmpq %rsi, %rbx
  jl .Lloop
.Ldone:
  .loc 1 14
  lock incq calls(%rip)
  .rept 10
  nop
  .endr
  .loc 1 15
  movq %rax, %rdi
  callq report
  popq %rbx
  retq
  .size sum, .-sum

  .type sum.cold, @function
sum.cold:
  .loc 1 12
  callq overflow
  jmp .Lnext
.Lsum_end:
  .size sum.cold, .-sum.cold

  .type once, @function
once:
  .loc 1 18
  movq %rdi, %rax
.Lmix2:
  .loc 1 3
  sarq $13, %rax
  xorq %rdi, %rax
  .loc 1 4
  imulq scale(%rip), %rax
.Lmix2_end:
  .loc 1 18
  retq
.Lend:
  .size once, .-once

  .section .text.other, "ax"
.irp name, _start, report, overflow
  .type \name, @function
\name:
  retq
  .size \name, 1
.endr

  .data
.irp name, scale, calls
  .type \name, @object
\name:
  .quad 0
  .size \name, 8
.endr

  .section .debug_abbrev
  .byte 1, 0x11, 1, 0x10, 0x17, 0x11, 1, 0x12, 1, 0, 0 # unit: lines, range
  .byte 2, 0x2e, 0, 0x03, 8, 0, 0                      # inline function: name
  .byte 3, 0x2e, 1, 0x03, 8, 0x11, 1, 0x12, 1, 0, 0    # function: name, range
  # inlined call: origin, range, file, line
  .byte 4, 0x1d, 0, 0x31, 0x13, 0x11, 1, 0x12, 1, 0x58, 0xb, 0x59, 0xb, 0, 0
  .byte 0

.macro function name, end, mix, mix_end, line
  .byte 3
  .asciz "\name"
  .quad \name, \end
  .byte 4
  .long .Lorigin - .Lunit
  .quad \mix, \mix_end
  .byte 1, \line, 0
.endm

  .section .debug_info
.Lunit:
  .long .Lunit_end - .Lunit - 4
  .short 4
  .long 0
  .byte 8, 1
  .long 0
  .quad sum, .Lend
.Lorigin:
  .byte 2
  .asciz "mix"
  function sum, .Lsum_end, .Lmix, .Lmix_end, 10
  function once, .Lend, .Lmix2, .Lmix2_end, 18
  .byte 0
.Lunit_end:
