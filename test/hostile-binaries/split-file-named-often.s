## A file that every unit names as its .dwo is not read again for each.
# RUN: %assemble %s -o app.o && capped perf-symbolize -j1 --obj=app.o 'DATA v' 2>&1 | FileCheck %s
# CHECK: app.o passes the limit of 64 units that name one split file

.include "dwarf.s"
.pushsection .data, "aw"
  .type v, @object
v: .long 0
  .size v, 4
.popsection
SPLIT_NAME = 0x2130; SPLIT_ID = 0x2131
abbreviation 1, UNIT, 0, SPLIT_NAME, STRING, SPLIT_ID, DATA1
.rept 100
  unit
    .byte 1; .asciz "app.o"; .byte 7
  end_unit
.endr
