#define FUNCTION(Name) void Name(void) { Sink = __LINE__; }
volatile int Sink;
FUNCTION(compute)
FUNCTION(parse)
FUNCTION(lock)
FUNCTION(nap)
FUNCTION(join)
FUNCTION(epoll_wait)
int main(void) { return Sink; }
