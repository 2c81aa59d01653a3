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
    InstructionRows.cpp
    Json.cpp
    Listing.cpp
    Loops.cpp
    MissingFiles.cpp
    Rows.cpp
    SourceRows.cpp
    Subjects.cpp
    Text.cpp
  USES View
  LLVM ${disassemblers})
