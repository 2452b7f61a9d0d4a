#include "base/hash_memo.h"

bool hash_memo_get(struct hash_memo *memo, const struct digest *key, struct digest *hash)
{
    pthread_mutex_lock(&memo->lock);
    const struct digest *kept = map_get(&memo->hashes, digest_span(key));
    if (kept != NULL)
        *hash = *kept;
    pthread_mutex_unlock(&memo->lock);
    return kept != NULL;
}

void hash_memo_put(struct hash_memo *memo, const struct digest *key, const struct digest *hash)
{
    const struct digest pair[] = {*key, *hash};
    pthread_mutex_lock(&memo->lock);
    const struct digest *kept = arena_copy(&memo->arena, pair, 2, sizeof *pair);
    map_put(&memo->hashes, digest_span(&kept[0]), &kept[1]);
    pthread_mutex_unlock(&memo->lock);
}

void hash_memo_free(struct hash_memo *memo)
{
    map_free(&memo->hashes);
    arena_free(&memo->arena);
}
