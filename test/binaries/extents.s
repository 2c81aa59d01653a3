## A symbol names only its own bytes. One without a size reaches to the next
## symbol or its section's end, unless it is a label inside a function.
# RUN: llvm-mc -triple=x86_64 -filetype=obj %s -o a.o
# RUN: perf-symbolize --obj=a.o --output-style=TSV 0x7 0x8 0x14 0x19 0x1c 0x2f 0x3f 0x40 \
# RUN:   | FileCheck %s
# CHECK:      0x7{{.}}before_gap
# CHECK-NEXT: 0x8{{.}}??
# CHECK-NEXT: 0x14{{.}}outer
# CHECK-NEXT: 0x19{{.}}inner
# CHECK-NEXT: 0x1c{{.}}outer
# CHECK-NEXT: 0x2f{{.}}unsized
# CHECK-NEXT: 0x3f{{.}}last
# CHECK-NEXT: 0x40{{.}}??

before_gap: .skip 16
.size before_gap, 8
outer: .skip 2
label: .skip 6
inner: .skip 8
.size inner, 4
.size outer, 16
unsized: .skip 16
last: .skip 16

.section .text.unnamed, "ax"
.skip 16
