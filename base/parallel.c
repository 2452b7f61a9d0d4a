#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdint.h>

#include "base/array.h"

struct pool {
    pthread_mutex_t lock;
    size_t next;
    size_t count;
    size_t first_failed; /* SIZE_MAX while none has */
    struct error *err;
    bool (*task)(void *, size_t, struct error *);
    void *context;
};

static void *work(void *argument)
{
    struct pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (pool->next < pool->count && pool->first_failed == SIZE_MAX) {
        const size_t index = pool->next++;
        struct error err = {{0}};
        pthread_mutex_unlock(&pool->lock);
        const bool ok = pool->task(pool->context, index, &err);
        pthread_mutex_lock(&pool->lock);
        if (!ok && index < pool->first_failed) {
            pool->first_failed = index;
            *pool->err = err;
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

bool parallel_for(size_t count, size_t threads,
                  bool (*task)(void *context, size_t index, struct error *err), void *context,
                  struct error *err)
{
    struct pool pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
                        .count = count,
                        .first_failed = SIZE_MAX,
                        .err = err,
                        .task = task,
                        .context = context};
    SCOPED_MEMORY ARRAY(pthread_t) helpers = {0};
    ARRAY_RESERVE(&helpers, MIN_OF(threads, count));
    /* The caller works too, so a thread that cannot start costs only time. */
    while (helpers.count + 1 < MIN_OF(threads, count) &&
           pthread_create(&helpers.items[helpers.count], NULL, work, &pool) == 0)
        helpers.count++;
    work(&pool);
    for (size_t i = 0; i < helpers.count; i++)
        pthread_join(helpers.items[i], NULL);
    return pool.first_failed == SIZE_MAX;
}

size_t parallel_processors(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}
