#include <stdint.h>

int64_t twice(int64_t (*f)(int64_t), int64_t x) { return f(f(x)); }
