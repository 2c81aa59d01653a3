## A program with names and no lines. The second half of each 0x100 bytes has no name.
--- !ELF
FileHeader: {Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_EXEC, Machine: EM_X86_64}
ProgramHeaders:
  - {Type: PT_LOAD, Flags: [PF_R, PF_X], VAddr: 0x401000, Align: 0x1000, FirstSec: .text, LastSec: .text}
Sections:
  - Name: .note.gnu.build-id
    Type: SHT_NOTE
    Notes:
      - Name: GNU
        Type: 3
        Desc: [[ID=aa11aa11aa11aa11]]
  - {Name: .text, Type: SHT_PROGBITS, Flags: [SHF_ALLOC, SHF_EXECINSTR], Address: 0x401000, AddressAlign: 0x1000, Size: 0x1000}
Symbols:
  - {Name: main, Type: STT_FUNC, Section: .text, Value: 0x401000, Size: 0x80}
  - {Name: work, Type: STT_FUNC, Section: .text, Value: 0x401100, Size: 0x80}
  - {Name: leaf, Type: STT_FUNC, Section: .text, Value: 0x401200, Size: 0x80}
  - {Name: recurse, Type: STT_FUNC, Section: .text, Value: 0x401300, Size: 0x80}
  - {Name: sys_read, Type: STT_FUNC, Section: .text, Value: 0x401400, Size: 0x80}
  - {Name: _Z3addii, Type: STT_FUNC, Section: .text, Value: 0x401500, Size: 0x80}
  - {Name: _Z3adddd, Type: STT_FUNC, Section: .text, Value: 0x401600, Size: 0x80}
  - {Name: _ZN2ns5aloneEi, Type: STT_FUNC, Section: .text, Value: 0x401700, Size: 0x80}
  - {Name: _ZN5Table4findI4PairI3VecIlES1_I9CharacterS2_I10SomethingLEEEEEvT_, Type: STT_FUNC, Section: .text, Value: 0x401800, Size: 0x80}
