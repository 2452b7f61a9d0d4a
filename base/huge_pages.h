/* Huge pages for large tables, which are read at random and so nearly always miss the TLB. */
#pragma once

#include <stddef.h>

/* Asks the kernel for them, before the memory is first used. It is only advice, and cannot fail. */
void huge_pages_advise(void *memory, size_t bytes);
