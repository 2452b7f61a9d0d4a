#include "base/stream_ahead.h"

#include <pthread.h>

#include "base/array.h"

enum { BATCHES = 4, BATCH_BYTES = 256 << 10 };

/* Chunks keep their bounds, so that a reader which stops early has had the same bytes. */
struct chunk_batch {
    struct buf bytes;
    ARRAY(size_t) ends;
    bool is_last;
    bool has_failed;
};

struct ahead_stream {
    struct stream stream;
    struct stream *source;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t filled;
    size_t emptied;
    bool is_closing;
    struct chunk_batch batches[BATCHES];
    struct error error; /* of the batch that has failed */
    /* The reader's alone */
    const struct chunk_batch *current;
    size_t next_chunk;
};

static void fill(struct ahead_stream *self, struct chunk_batch *batch)
{
    buf_clear(&batch->bytes);
    batch->ends.count = 0;
    while (!batch->is_last && batch->bytes.len < BATCH_BYTES) {
        struct span chunk = {0};
        batch->has_failed = !self->source->next(self->source, &chunk, &self->error);
        batch->is_last = batch->has_failed || chunk.len == 0;
        if (!batch->is_last) {
            buf_add(&batch->bytes, chunk);
            ARRAY_PUSH(&batch->ends, batch->bytes.len);
        }
    }
}

static void *produce(void *context)
{
    struct ahead_stream *self = context;
    for (bool is_over = false; !is_over;) {
        struct chunk_batch *batch = &self->batches[self->filled % BATCHES];
        fill(self, batch);
        pthread_mutex_lock(&self->lock);
        self->filled++;
        pthread_cond_signal(&self->changed);
        while (!batch->is_last && !self->is_closing && self->filled - self->emptied == BATCHES)
            pthread_cond_wait(&self->changed, &self->lock);
        is_over = batch->is_last || self->is_closing;
        pthread_mutex_unlock(&self->lock);
    }
    return NULL;
}

static bool ahead_next(struct stream *stream, struct span *chunk, struct error *err)
{
    struct ahead_stream *self = (struct ahead_stream *)stream;
    while (self->current == NULL ||
           (self->next_chunk == self->current->ends.count && !self->current->is_last)) {
        pthread_mutex_lock(&self->lock);
        self->emptied += self->current != NULL;
        pthread_cond_signal(&self->changed);
        while (self->filled == self->emptied)
            pthread_cond_wait(&self->changed, &self->lock);
        pthread_mutex_unlock(&self->lock);
        self->current = &self->batches[self->emptied % BATCHES];
        self->next_chunk = 0;
    }
    const struct chunk_batch *batch = self->current;
    *chunk = (struct span){0};
    if (self->next_chunk == batch->ends.count)
        return !batch->has_failed || fail(err, "%s", self->error.message);
    const size_t start = self->next_chunk > 0 ? batch->ends.items[self->next_chunk - 1] : 0;
    *chunk = span_of(batch->bytes.data + start, batch->ends.items[self->next_chunk++] - start);
    return true;
}

static void ahead_close(struct stream *stream)
{
    struct ahead_stream *self = (struct ahead_stream *)stream;
    pthread_mutex_lock(&self->lock);
    self->is_closing = true;
    pthread_cond_signal(&self->changed);
    pthread_mutex_unlock(&self->lock);
    pthread_join(self->thread, NULL);
    stream_close(self->source);
    for (size_t i = 0; i < BATCHES; i++) {
        buf_free(&self->batches[i].bytes);
        ARRAY_FREE(&self->batches[i].ends);
    }
    free(self);
}

struct stream *stream_ahead(struct stream *source)
{
    struct ahead_stream *self = xmalloc(sizeof *self);
    *self = (struct ahead_stream){.stream = {ahead_next, ahead_close},
                                  .source = source,
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .changed = PTHREAD_COND_INITIALIZER};
    if (pthread_create(&self->thread, NULL, produce, self) == 0)
        return &self->stream;
    free(self);
    return source;
}
