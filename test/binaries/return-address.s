## A caller is looked up one byte earlier, so a call that ends its function, or
## the whole segment, is not given to what follows.
# REQUIRES: lld
# RUN: llvm-mc -triple=x86_64 -filetype=obj %s -o a.o && %lld a.o -o app -e first
# RUN: printf 'map 1 app\nsample 1 second second second+5\n' | build-recording -o perf.data
# RUN: perf-export --format=folded | FileCheck %s
# CHECK: ;second;first;second 1

.globl first
first: call second
.size first, 5
second: call first
.size second, 5
