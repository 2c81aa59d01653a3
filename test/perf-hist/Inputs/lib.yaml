## A library with names and no lines.
--- !ELF
FileHeader: {Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_DYN, Machine: EM_X86_64}
ProgramHeaders:
  - {Type: PT_LOAD, Flags: [PF_R, PF_X], VAddr: 0x1000, Align: 0x1000, FirstSec: .text, LastSec: .text}
Sections:
  - Name: .note.gnu.build-id
    Type: SHT_NOTE
    Notes:
      - Name: GNU
        Type: 3
        Desc: [[ID=bb22bb22bb22bb22]]
  - {Name: .text, Type: SHT_PROGBITS, Flags: [SHF_ALLOC, SHF_EXECINSTR], Address: 0x1000, AddressAlign: 0x1000, Size: 0x1000}
Symbols:
  - {Name: copy, Type: STT_FUNC, Section: .text, Value: 0x1000, Size: 0x80}
  - {Name: scan, Type: STT_FUNC, Section: .text, Value: 0x1100, Size: 0x80}
