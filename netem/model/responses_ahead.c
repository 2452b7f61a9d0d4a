#include "netem/model/responses_ahead.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>

/* Chunks keep their bounds, so that a reader which stops early has had the same bytes. */
struct early_response {
    struct stream stream; /* plays the body back */
    struct request *request;
    struct response response;
    struct buf bytes;
    ARRAY(size_t) ends;
    size_t next_chunk;
    bool has_asked_hash;
};

struct response_batch {
    struct early_response items[RESPONSES_AHEAD_BATCH];
    size_t count;
    size_t made; /* fewer than `count` after an error */
    size_t taken;
    struct error error;
};

struct responses_ahead {
    struct site *site;
    const struct transfer_options *options;
    pthread_t thread;
    sem_t started;
    sem_t finished;
    bool is_busy;
    struct response_batch batches[2];
    struct response_batch *making; /* NULL ends the thread */
    struct response_batch *taking;
};

static bool play_back(struct stream *stream, struct span *chunk, struct error *err)
{
    (void)err;
    struct early_response *early = (struct early_response *)stream;
    *chunk = (struct span){0};
    if (early->next_chunk < early->ends.count) {
        const size_t start = early->next_chunk > 0 ? early->ends.items[early->next_chunk - 1] : 0;
        *chunk = span_of(early->bytes.data + start, early->ends.items[early->next_chunk++] - start);
    }
    return true;
}

static void keep_for_reuse(struct stream *stream)
{
    (void)stream;
}

static bool record_chunk(void *context, struct span chunk, struct error *err)
{
    (void)err;
    struct early_response *early = context;
    buf_add(&early->bytes, chunk);
    ARRAY_PUSH(&early->ends, early->bytes.len);
    return true;
}

static bool make(const struct responses_ahead *self, struct early_response *early,
                 struct error *err)
{
    const struct site_request headers = http_request_headers(early->request, self->options);
    struct encoded_body *body = &early->response.body;
    buf_clear(&early->bytes);
    early->ends.count = early->next_chunk = 0;
    early->has_asked_hash = false;
    if (!site_respond(self->site, &headers, &early->response, err))
        return false;
    if (body->stream == NULL)
        return true;
    const bool ok = stream_drain(body->stream, (struct sink){record_chunk, early}, err);
    stream_close(body->stream);
    early->stream = (struct stream){play_back, keep_for_reuse};
    body->stream = &early->stream;
    if (body->coding == CODING_IDENTITY && !early->request->may_be_gzip_file) {
        const struct digest hash = digest_of(buf_span(&early->bytes));
        early->has_asked_hash = digest_equal(&hash, early->request->hash);
    }
    return ok;
}

static void await(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0 && errno == EINTR)
        continue;
}

static void *work(void *context)
{
    struct responses_ahead *self = context;
    for (await(&self->started); self->making != NULL; await(&self->started)) {
        struct response_batch *batch = self->making;
        while (batch->made < batch->count && make(self, &batch->items[batch->made], &batch->error))
            batch->made++;
        sem_post(&self->finished);
    }
    return NULL;
}

struct responses_ahead *responses_ahead_new(struct site *site,
                                            const struct transfer_options *options)
{
    struct responses_ahead *self = xcalloc(1, sizeof *self);
    self->site = site;
    self->options = options;
    self->making = &self->batches[0];
    self->taking = &self->batches[1];
    if (sem_init(&self->started, 0, 0) == 0 && sem_init(&self->finished, 0, 0) == 0 &&
        pthread_create(&self->thread, NULL, work, self) == 0)
        return self;
    free(self);
    return NULL;
}

void responses_ahead_free(struct responses_ahead *self)
{
    if (self == NULL)
        return;
    responses_ahead_collect(self);
    self->making = NULL;
    sem_post(&self->started);
    pthread_join(self->thread, NULL);
    sem_destroy(&self->started);
    sem_destroy(&self->finished);
    for (size_t i = 0; i < COUNT_OF(self->batches); i++) {
        for (size_t j = 0; j < RESPONSES_AHEAD_BATCH; j++) {
            buf_free(&self->batches[i].items[j].bytes);
            ARRAY_FREE(&self->batches[i].items[j].ends);
        }
    }
    free(self);
}

void responses_ahead_start(struct responses_ahead *self, struct request *const *requests,
                           size_t count)
{
    struct response_batch *batch = self->making;
    batch->count = count;
    batch->made = batch->taken = 0;
    for (size_t i = 0; i < count; i++)
        batch->items[i].request = requests[i];
    self->is_busy = true;
    sem_post(&self->started);
}

void responses_ahead_collect(struct responses_ahead *self)
{
    if (!self->is_busy)
        return;
    await(&self->finished);
    struct response_batch *const emptied = self->taking;
    self->taking = self->making;
    self->making = emptied;
    self->is_busy = false;
}

bool responses_ahead_has_next(const struct responses_ahead *self)
{
    return self->taking->taken < self->taking->count;
}

bool responses_ahead_take(struct responses_ahead *self, struct response *response,
                          struct error *err)
{
    struct response_batch *batch = self->taking;
    if (batch->taken >= batch->made)
        return fail(err, "%s", batch->error.message);
    struct early_response *early = &batch->items[batch->taken++];
    early->request->is_hash_checked = early->has_asked_hash;
    *response = early->response;
    return true;
}
