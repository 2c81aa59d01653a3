set(disassemblers mc mcdisassembler)
foreach(target X86 AArch64 ARM RISCV)
  list(APPEND disassemblers ${target}Desc ${target}Disassembler ${target}Info)
endforeach()

llperf_library(Annotate
  SOURCES
    Annotation.cpp
    Arrows.cpp
    CostTable.cpp
    Disassembler.cpp
    Json.cpp
    Listing.cpp
    Loops.cpp
    Rows.cpp
    Subjects.cpp
    Text.cpp
  USES Report
  LLVM ${disassemblers})
