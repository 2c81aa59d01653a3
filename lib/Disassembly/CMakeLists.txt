set(disassemblers mc mcdisassembler)
foreach(target X86 AArch64 ARM RISCV)
  list(APPEND disassemblers ${target}Desc ${target}Disassembler ${target}Info)
endforeach()

llperf_library(Disassembly
  USES Support
  LLVM ${disassemblers})
