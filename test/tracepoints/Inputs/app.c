void save(void) { __asm__("nop"); }
void note(void) { __asm__("nop"); }
int main(void) {
  save();
  note();
  return 0;
}
