/* One connection to a real site, without sockets or TLS. */
#include "tests/fuzz/targets.h"

#include "corpus/shape/shape.h"
#include "netem/io/http_session.h"
#include "sim/sync/origin.h"
#include "tests/fuzz/expect.h"

/* What `rpkisim corpus --roas 1` writes, so that its paths serve as seeds. */
static struct corpus *small_corpus(void)
{
    struct error err;
    struct ca_outlines plans = {0};
    struct corpus *corpus = corpus_new(1, NULL);
    EXPECT_OK(
        corpus != NULL &&
            shape_outline(&(struct shape_request){.shape = shape_find("single-ca"), .roas = 1},
                          &plans, &err) &&
            generate_baseline(corpus, &plans, &(struct placement){0}, &err),
        &err);
    ARRAY_FREE(&plans);
    return corpus;
}

static void converse(struct http_session *session, struct span input)
{
    const size_t chunk_bytes = 1 + input.len % 211;
    struct buf out = {0};
    enum http_output output = HTTP_IDLE;
    while (output != HTTP_CLOSE && input.len > 0 &&
           session->receive(session, span_take(&input, chunk_bytes))) {
        do {
            buf_clear(&out);
            output = session->produce(session, &out);
        } while (output == HTTP_MORE || output == HTTP_RESPONSE_END);
        /* Otherwise it would neither read nor write again. */
        EXPECT(output == HTTP_CLOSE || !session->is_full);
    }
    buf_free(&out);
}

void fuzz_http(struct span input)
{
    struct corpus *corpus = small_corpus();
    struct body_cache *bodies = body_cache_new((struct body_cache_limits){.budget_bytes = 1 << 20});
    struct origin origin;
    struct error err;
    EXPECT(bodies != NULL);
    EXPECT_OK(origin_open(&origin, corpus, NULL, &USUAL_PARAMETERS, bodies, &err), &err);
    struct http_session *session = span_starts_with(input, SPAN("PRI "))
                                       ? http2_session_new(&origin.site)
                                       : http1_session_new(&origin.site);
    EXPECT(session != NULL);
    converse(session, input);
    session->free(session);
    origin_free(&origin);
    body_cache_free(bodies);
    corpus_free(corpus);
}
