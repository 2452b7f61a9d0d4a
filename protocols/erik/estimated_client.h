/* An Erik client on sizes alone: it asks as its walk says, and works out the relay's responses. */
#pragma once

#include "protocols/erik/estimated_host.h"
#include "protocols/erik/walk.h"

/* `base_url` is the relay's. The client borrows every argument. */
struct estimated_client *erik_estimated_client_new(const struct estimate *estimate, size_t source,
                                                   const struct cache_position *from,
                                                   struct erik_estimated_host *host,
                                                   const char *base_url,
                                                   enum erik_strategy strategy);
