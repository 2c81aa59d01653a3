## Of several names for one address, the one that perf would show is given.
# RUN: llvm-mc -triple=x86_64 -filetype=obj %s -o a.o
# RUN: perf-symbolize --obj=a.o 0x1 0x11 0x21 0x31 0x41 0x51 | FileCheck %s --match-full-lines

.macro function name, binding, size=16
  .\binding \name
  .type \name, @function
  .size \name, \size
\name:
.endm

# CHECK: sized
function global_but_unsized, globl, 0
function sized, weak
.skip 16
# CHECK: _local
function weak_and_longer, weak
function _local, local
.skip 16
# CHECK: __global
function local_and_longer, local
function __global, globl
.skip 16
# CHECK: _one
function __two_underscores, globl
function _one, globl
.skip 16
# CHECK: longest
function short, globl
function longest, globl
function longer, globl
.skip 16
# CHECK: first
function first, globl
function again, globl
function third, globl
.skip 16
