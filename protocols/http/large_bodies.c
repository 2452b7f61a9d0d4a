#include "protocols/http/large_bodies.h"

#include <pthread.h>
#include <sys/queue.h>

#include "base/array.h"
#include "base/spool.h"

struct piece {
    uint64_t offset;
    size_t len;
};

struct body {
    TAILQ_ENTRY(body) by_use;
    struct buf key;
    struct stream *encoder; /* NULL once it has ended */
    ARRAY(struct piece) pieces;
    size_t readers;
    bool is_broken;
    struct error failure;
};

struct large_bodies {
    pthread_mutex_t lock;
    struct spool spool;
    TAILQ_HEAD(, body) all; /* the longest unused first */
    uint64_t bytes;
};

struct reader {
    struct stream stream;
    struct large_bodies *bodies;
    struct body *body;
    size_t next_piece;
    struct buf chunk;
};

struct large_bodies *large_bodies_new(void)
{
    struct large_bodies *bodies = malloc(sizeof *bodies);
    if (bodies != NULL) {
        *bodies = (struct large_bodies){.lock = PTHREAD_MUTEX_INITIALIZER};
        TAILQ_INIT(&bodies->all);
    }
    return bodies;
}

static void free_body(struct body *body)
{
    stream_close(body->encoder);
    ARRAY_FREE(&body->pieces);
    buf_free(&body->key);
    free(body);
}

void large_bodies_free(struct large_bodies *bodies)
{
    if (bodies == NULL)
        return;
    for (struct body *body = TAILQ_FIRST(&bodies->all), *next; body != NULL; body = next) {
        next = TAILQ_NEXT(body, by_use);
        free_body(body);
    }
    spool_close(&bodies->spool);
    free(bodies);
}

static void encode_piece(struct large_bodies *bodies, struct body *body)
{
    struct span chunk = {0};
    struct piece piece = {0};
    struct error *err = &body->failure;
    body->is_broken = !body->encoder->next(body->encoder, &chunk, err) ||
                      !spool_put(&bodies->spool, chunk, &piece.offset, err);
    piece.len = chunk.len;
    if (!body->is_broken && piece.len > 0) {
        body->is_broken = !(ARRAY_PUSH(&body->pieces, piece) || fail_memory(err));
        bodies->bytes += body->is_broken ? 0 : piece.len;
    }
    if (body->is_broken || piece.len == 0) {
        stream_close(body->encoder);
        body->encoder = NULL;
    }
}

static bool reader_next(struct stream *stream, struct span *chunk, struct error *err)
{
    struct reader *self = (struct reader *)stream;
    struct body *body = self->body;
    struct piece piece = {0};
    bool ok = true;
    pthread_mutex_lock(&self->bodies->lock);
    if (self->next_piece == body->pieces.count && body->encoder != NULL)
        encode_piece(self->bodies, body);
    if (self->next_piece < body->pieces.count)
        piece = body->pieces.items[self->next_piece++];
    else if (body->is_broken)
        ok = fail(err, "%s", body->failure.message);
    pthread_mutex_unlock(&self->bodies->lock);
    buf_clear(&self->chunk);
    ok = ok && spool_get(&self->bodies->spool, piece.offset, piece.len, &self->chunk, err);
    *chunk = buf_span(&self->chunk);
    return ok;
}

static void reader_close(struct stream *stream)
{
    struct reader *self = (struct reader *)stream;
    pthread_mutex_lock(&self->bodies->lock);
    self->body->readers--;
    pthread_mutex_unlock(&self->bodies->lock);
    buf_free(&self->chunk);
    free(self);
}

struct stream *large_bodies_open(struct large_bodies *bodies, struct span key)
{
    pthread_mutex_lock(&bodies->lock);
    struct body *body = TAILQ_FIRST(&bodies->all);
    while (body != NULL && (body->is_broken || !span_equal(buf_span(&body->key), key)))
        body = TAILQ_NEXT(body, by_use);
    struct reader *reader = body != NULL ? malloc(sizeof *reader) : NULL;
    if (reader != NULL) {
        *reader =
            (struct reader){.stream = {reader_next, reader_close}, .bodies = bodies, .body = body};
        body->readers++;
        TAILQ_REMOVE(&bodies->all, body, by_use);
        TAILQ_INSERT_TAIL(&bodies->all, body, by_use);
    }
    pthread_mutex_unlock(&bodies->lock);
    return (struct stream *)reader;
}

struct stream *large_bodies_add(struct large_bodies *bodies, struct span key,
                                struct stream *encoder, struct error *err)
{
    struct body *body = calloc(1, sizeof *body);
    if (body == NULL) {
        stream_close(encoder);
        error_set(err, "out of memory");
        return NULL;
    }
    body->encoder = encoder;
    buf_add(&body->key, key);
    pthread_mutex_lock(&bodies->lock);
    const bool ok = buf_check(&body->key, err) && spool_open(&bodies->spool, err);
    if (ok)
        TAILQ_INSERT_TAIL(&bodies->all, body, by_use);
    else
        free_body(body);
    pthread_mutex_unlock(&bodies->lock);
    struct stream *reader = ok ? large_bodies_open(bodies, key) : NULL;
    if (ok && reader == NULL)
        error_set(err, "out of memory");
    return reader;
}

/* Pieces that follow each other go at once, as the file system frees only whole blocks. */
static void discard_pieces(struct large_bodies *bodies, const struct body *body)
{
    for (size_t i = 0; i < body->pieces.count;) {
        struct piece run = body->pieces.items[i++];
        while (i < body->pieces.count && body->pieces.items[i].offset == run.offset + run.len)
            run.len += body->pieces.items[i++].len;
        spool_discard(&bodies->spool, run.offset, run.len);
        bodies->bytes -= run.len;
    }
}

void large_bodies_trim(struct large_bodies *bodies, uint64_t most_bytes)
{
    pthread_mutex_lock(&bodies->lock);
    for (struct body *body = TAILQ_FIRST(&bodies->all), *next;
         body != NULL && bodies->bytes > most_bytes; body = next) {
        next = TAILQ_NEXT(body, by_use);
        if (body->readers > 0)
            continue;
        TAILQ_REMOVE(&bodies->all, body, by_use);
        discard_pieces(bodies, body);
        free_body(body);
    }
    pthread_mutex_unlock(&bodies->lock);
}
