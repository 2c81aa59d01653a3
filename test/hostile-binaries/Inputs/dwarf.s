# A function `f` of 16 bytes at address zero, and macros to describe it.
.text
.type f, @function
f: .zero 16
.size f, 16

# abbreviation CODE, TAG, HAS_CHILDREN, ATTRIBUTE, FORM, ...
.macro abbreviation code, tag, children, fields:vararg
  .pushsection .debug_abbrev
  .uleb128 \code, \tag, \children, \fields, 0, 0
  .popsection
.endm

# A unit's header, to be closed by end_unit. Its offsets count from `1b`.
.macro unit abbreviations=0
1:
  .long 2f - 1b - 4
  .short 4
  .long \abbreviations
  .byte 8
.endm
.macro end_unit
2:
.endm

# The values of `LOW_PC, ADDR, HIGH_PC, DATA1` for all of f.
.macro all_of_f
  .quad 0
  .byte 16
.endm

UNIT = 0x11; FUNCTION = 0x2e; INLINED = 0x1d; NAMESPACE = 0x39
NAME = 3; LINES = 0x10; LOW_PC = 0x11; HIGH_PC = 0x12; ORIGIN = 0x31; RANGES = 0x55
ADDR = 1; STRING = 8; DATA1 = 0x0b; REF4 = 0x13; OFFSET = 0x17; FLAG = 0x19

.section .debug_info
