// Each function is on one line, so that any address in it has that line.
int copy(int x) { return x + 1; }
int parse(int x) { return copy(x) + 2; }
int render(int x) { return copy(x) + 3; }
int main(int argc, char **argv) { return parse(argc) + render(argc); }
