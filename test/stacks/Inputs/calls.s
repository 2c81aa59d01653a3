# Four functions of 16 bytes, end to end. Only `frameless` sets up no frame.
.macro function name, framed
  .type \name, @function
\name:
  .cfi_startproc
  .if \framed
  .cfi_def_cfa %rbp, 16
  .cfi_offset %rbp, -16
  .endif
  .skip 16, 0x90
  .cfi_endproc
  .size \name, 16
.endm

  .globl _start
function _start, 1
function outer, 1
function inner, 1
function frameless, 0
