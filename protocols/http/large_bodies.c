#include "protocols/http/large_bodies.h"

#include <pthread.h>
#include <sys/queue.h>

#include "base/array.h"
#include "base/spool.h"

struct piece {
    uint64_t offset;
    size_t len;
};

struct large_body {
    TAILQ_ENTRY(large_body) by_use;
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
    TAILQ_HEAD(, large_body) all; /* the longest unused first */
    uint64_t bytes;
};

struct large_body_reader {
    struct stream stream;
    struct large_bodies *bodies;
    struct large_body *body;
    size_t next_piece;
    struct buf chunk;
};

struct large_bodies *large_bodies_new(void)
{
    struct large_bodies *bodies = xmalloc(sizeof *bodies);
    *bodies = (struct large_bodies){.lock = PTHREAD_MUTEX_INITIALIZER};
    TAILQ_INIT(&bodies->all);
    return bodies;
}

static void free_body(struct large_body *body)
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
    for (struct large_body *body = TAILQ_FIRST(&bodies->all), *next; body != NULL; body = next) {
        next = TAILQ_NEXT(body, by_use);
        free_body(body);
    }
    spool_close(&bodies->spool);
    free(bodies);
}

static void encode_piece(struct large_bodies *bodies, struct large_body *body)
{
    struct span chunk = {0};
    uint64_t offset = 0;
    body->is_broken = !body->encoder->next(body->encoder, &chunk, &body->failure) ||
                      !spool_put(&bodies->spool, chunk, &offset, &body->failure);
    if (body->is_broken || chunk.len == 0) {
        stream_close(body->encoder);
        body->encoder = NULL;
        return;
    }
    ARRAY_PUSH(&body->pieces, ((struct piece){offset, chunk.len}));
    bodies->bytes += chunk.len;
}

static bool reader_next(struct stream *stream, struct span *chunk, struct error *err)
{
    struct large_body_reader *self = (struct large_body_reader *)stream;
    struct large_body *body = self->body;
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
    if (!ok || !spool_get(&self->bodies->spool, piece.offset, piece.len, &self->chunk, err))
        return false;
    *chunk = buf_span(&self->chunk);
    return true;
}

static void reader_close(struct stream *stream)
{
    struct large_body_reader *self = (struct large_body_reader *)stream;
    pthread_mutex_lock(&self->bodies->lock);
    self->body->readers--;
    pthread_mutex_unlock(&self->bodies->lock);
    buf_free(&self->chunk);
    free(self);
}

/* Lists the body as the latest in use. The lock must be held. */
static struct stream *open_reader(struct large_bodies *bodies, struct large_body *body)
{
    struct large_body_reader *reader = xmalloc(sizeof *reader);
    *reader = (struct large_body_reader){
        .stream = {reader_next, reader_close}, .bodies = bodies, .body = body};
    body->readers++;
    TAILQ_INSERT_TAIL(&bodies->all, body, by_use);
    return &reader->stream;
}

struct stream *large_bodies_open(struct large_bodies *bodies, struct span key)
{
    struct stream *reader = NULL;
    pthread_mutex_lock(&bodies->lock);
    struct large_body *body = TAILQ_FIRST(&bodies->all);
    while (body != NULL && (body->is_broken || !span_equal(buf_span(&body->key), key)))
        body = TAILQ_NEXT(body, by_use);
    if (body != NULL) {
        TAILQ_REMOVE(&bodies->all, body, by_use);
        reader = open_reader(bodies, body);
    }
    pthread_mutex_unlock(&bodies->lock);
    return reader;
}

struct stream *large_bodies_add(struct large_bodies *bodies, struct span key,
                                struct stream *encoder, struct error *err)
{
    struct large_body *body = xcalloc(1, sizeof *body);
    body->encoder = encoder;
    buf_add(&body->key, key);
    struct stream *reader = NULL;
    pthread_mutex_lock(&bodies->lock);
    if (spool_open(&bodies->spool, err))
        reader = open_reader(bodies, body);
    else
        free_body(body);
    pthread_mutex_unlock(&bodies->lock);
    return reader;
}

/* Pieces that follow each other go at once, as the file system frees only whole blocks. */
static void discard_pieces(struct large_bodies *bodies, const struct large_body *body)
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
    for (struct large_body *body = TAILQ_FIRST(&bodies->all), *next;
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
