## Go's code need not start where .text does. In a position-independent program
## only a relocation says where: one of the table's header or, from Go 1.26, one
## of the runtime's moduledata.
# REQUIRES: lld
# RUN: names() { \
# RUN:   llvm-mc -triple=x86_64 -filetype=obj %s -o a.o --defsym RELEASE=$1 --defsym MODULE=$2 && \
# RUN:   %lld -pie -s a.o -o app -e 0 -Ttext=0x10000 && \
# RUN:   perf-symbolize --obj=app --output-style=TSV 0x10000 0x100ff 0x10100 0x10107 0x10108 | cut -f2; }
# RUN: names 20 0 | FileCheck %s --match-full-lines
# RUN: names 26 1 | FileCheck %s --match-full-lines
# CHECK:      ??
# CHECK-NEXT: ??
# CHECK-NEXT: main.main
# CHECK-NEXT: main.main
# CHECK-NEXT: ??

## With neither, a guess would give functions each other's names.
# RUN: names 26 0 2>&1 | FileCheck %s --check-prefix=UNKNOWN --implicit-check-not=main.main
# UNKNOWN: .gopclntab is not used: nothing says where its Go code starts

.skip 0x100
go_text: .skip 16

.section .gopclntab, "aw"
.balign 8
table:
  .long 0xfffffff1
  .byte 0, 0, 1, 8
  .quad 1, 0
.if RELEASE < 26
  .quad go_text
.else
  .quad 0
.endif
  .quad names - table, 0, 0, 0, functions - table
names: .asciz "main.main"
functions: .long 0, record - functions, 8
record: .long 0, 0

.if MODULE
.data
.balign 8
  .quad table, names
  .fill 11, 8
  .quad functions
  .fill 8, 8
  .quad go_text
.endif
