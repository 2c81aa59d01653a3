## Without DWARF, a local symbol's file is its STT_FILE, as in llvm-symbolizer.
# RUN: llvm-mc -triple=i386 -filetype=obj %s -o a.o
# RUN: perf-symbolize --obj=a.o 0x0 0x1 | FileCheck %s --match-full-lines
# CHECK:      hidden
# CHECK-NEXT: source.c:0:0
# CHECK:      shown
# CHECK-NEXT: ??:0:0

.file "source.c"
hidden: ret
.globl shown
shown: ret
