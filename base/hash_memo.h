/* Hashes that were slow to compute, by a key that is quick to. Any thread may use it. */
#pragma once

#include <pthread.h>

#include "base/arena.h"
#include "base/digest.h"
#include "base/map.h"

/* Start it as `{PTHREAD_MUTEX_INITIALIZER}`. */
struct hash_memo {
    pthread_mutex_t lock;
    struct map hashes;
    struct arena arena;
};

bool hash_memo_get(struct hash_memo *memo, const struct digest *key, struct digest *hash);
void hash_memo_put(struct hash_memo *memo, const struct digest *key, const struct digest *hash);
void hash_memo_free(struct hash_memo *memo);
