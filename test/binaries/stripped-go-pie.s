## In a position-independent Go program, the function table's base is known only
## from a relocation, and need not be the start of .text.
# REQUIRES: lld
# RUN: llvm-mc -triple=x86_64 -filetype=obj %s -o a.o
# RUN: %lld -pie -s a.o -o app -e 0 -Ttext=0x10000
# RUN: perf-symbolize --obj=app --output-style=TSV 0x100ff 0x10100 0x10107 0x10108 \
# RUN:   | cut -f2 | FileCheck %s --match-full-lines
# CHECK:      ??
# CHECK-NEXT: main.main
# CHECK-NEXT: main.main
# CHECK-NEXT: ??

.skip 0x100
go_text: .skip 16

.section .gopclntab, "aw"
table:
  .long 0xfffffff1
  .byte 0, 0, 1, 8
  .quad 1, 0, go_text, names - table, 0, 0, 0, functions - table
names: .asciz "main.main"
functions: .long 0, record - functions, 8
record: .long 0, 0
