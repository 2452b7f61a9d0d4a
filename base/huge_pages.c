#include "base/huge_pages.h"

#include <stdint.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20, PAGE_BYTES = 4096 };

void huge_pages_advise(void *memory, size_t bytes)
{
    if (bytes < HUGE_PAGE_BYTES)
        return;
    const size_t skipped = (PAGE_BYTES - (uintptr_t)memory % PAGE_BYTES) % PAGE_BYTES;
    (void)madvise((uint8_t *)memory + skipped, (bytes - skipped) / PAGE_BYTES * PAGE_BYTES,
                  MADV_HUGEPAGE);
}
