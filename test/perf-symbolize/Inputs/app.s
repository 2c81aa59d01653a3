## A program whose addresses, lines and inlined calls no compiler can move.
##
##   0x1000  n::outer(int)   app.cpp:10
##   0x1004    inner(int)    util.h:3, inlined at app.cpp:11
##   0x1008  n::outer(int)   app.cpp:12
##   0x1010  main            app.cpp:20, and from 0x1015 line 21
##   0x1020  bare            no debug information
##   0x4000  table           16 bytes, declared at app.cpp:2

  .file 1 "src/app.cpp"
  .file 2 "src/util.h"

  .macro code bytes
  .rept \bytes
  nop
  .endr
  .endm

  .text
  .globl _ZN1n5outerEi, main, bare, table
  .type _ZN1n5outerEi, @function
_ZN1n5outerEi:
  .loc 1 10 1
  code 4
.Linner:
  .loc 2 3 7
  code 4
  .loc 1 12 3
  code 8
  .size _ZN1n5outerEi, 16

  .type main, @function
main:
  .loc 1 20 5
  code 5
  .loc 1 21 9 discriminator 2
  code 11
  .size main, 16

  .section .text.bare, "ax"
  .type bare, @function
bare:
  code 8
  .size bare, 8

  .data
  .type table, @object
table:
  .zero 16
  .size table, 16

  .section .debug_abbrev
  .byte 1, 0x11, 1 # compile_unit: name, comp_dir, stmt_list, low_pc, high_pc
  .byte 0x03, 0x08, 0x1b, 0x08, 0x10, 0x17, 0x11, 0x01, 0x12, 0x0b, 0, 0
  .byte 2, 0x2e, 1 # subprogram: name, linkage_name, file, line, low_pc, high_pc
  .byte 0x03, 0x08, 0x6e, 0x08, 0x3a, 0x0b, 0x3b, 0x0b, 0x11, 0x01, 0x12, 0x0b
  .byte 0, 0
  .byte 3, 0x2e, 0 # subprogram: name, linkage_name, file, line
  .byte 0x03, 0x08, 0x6e, 0x08, 0x3a, 0x0b, 0x3b, 0x0b, 0, 0
  .byte 4, 0x1d, 0 # inlined_subroutine: origin, low_pc, high_pc, call site
  .byte 0x31, 0x13, 0x11, 0x01, 0x12, 0x0b, 0x58, 0x0b, 0x59, 0x0b, 0x57, 0x0b
  .byte 0, 0
  .byte 5, 0x34, 0 # variable: name, file, line, location
  .byte 0x03, 0x08, 0x3a, 0x0b, 0x3b, 0x0b, 0x02, 0x18, 0, 0
  .byte 0

  .section .debug_info
.Lunit:
  .long .Lend - .Lunit - 4
  .short 4
  .long 0
  .byte 8
  .byte 1
  .string "src/app.cpp", "/build"
  .long 0
  .quad _ZN1n5outerEi
  .byte 32
.Labstract:
  .byte 3
  .string "inner", "_Z5inneri"
  .byte 2, 2
  .byte 2
  .string "outer", "_ZN1n5outerEi"
  .byte 1, 9
  .quad _ZN1n5outerEi
  .byte 16
  .byte 4
  .long .Labstract - .Lunit
  .quad .Linner
  .byte 4, 1, 11, 5
  .byte 0
  .byte 2
  .string "main", "main"
  .byte 1, 19
  .quad main
  .byte 16
  .byte 0
  .byte 5
  .string "table"
  .byte 1, 2, 9, 0x03
  .quad table
  .byte 0
.Lend:
