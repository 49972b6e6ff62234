#include <stdatomic.h>

static atomic_long arrivals;

/// Returns once another thread has called it too, so it never returns unless
/// two calls run at the same time.
void rendezvous(void) {
  long both = atomic_fetch_add(&arrivals, 1) / 2 * 2 + 2;
  while (atomic_load(&arrivals) < both)
    continue;
}
