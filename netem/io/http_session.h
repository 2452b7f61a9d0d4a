/* The server's side of one HTTP connection: bytes in, bytes out, and a site to answer from. */
#pragma once

#include "netem/io/visit.h"
#include "protocols/http/site.h"

enum { HTTP_MAX_STREAMS = 256 };

enum http_output {
    HTTP_IDLE,         /* nothing to send for now */
    HTTP_MORE,         /* some bytes were added */
    HTTP_RESPONSE_END, /* they end a response */
    HTTP_CLOSE,        /* close once what was added has been sent */
};

struct http_session {
    /* False if the connection must be dropped. */
    bool (*receive)(struct http_session *session, struct span bytes);
    /* Appends a bounded amount, so that a slow reader holds up only itself. */
    enum http_output (*produce)(struct http_session *session, struct buf *out);
    void (*free)(struct http_session *session);
    struct site *site;
    uint64_t requests;
    uint64_t body_bytes;
    bool is_full; /* it holds enough unread input; give it no more for now */
    /* If the owner sets this, it is told once the last of a response is produced, or never will be.
     */
    void (*on_response_end)(void *context, const struct served_request *request);
    void *context;
};

/* Each borrows the site. */
struct http_session *http1_session_new(struct site *site);
struct http_session *http2_session_new(struct site *site);

/* --- What the two versions share --- */

/* The parts of a request that matter, gathered as they are parsed. `{0}` is an empty one. */
struct http_question {
    char path[512];
    char if_none_match[256];
    char if_modified_since[64];
    char accept_encoding[128];
    char host[256];
    struct dictionary_field available_dictionary;
    bool is_get;
    bool is_head;
    int refusal; /* a status, or 0 */
};

/* Takes a header, or ":method", ":authority" or ":path". */
void http_question_take(struct http_question *question, struct span name, struct span value);
/* Always gives a response, whose body the caller closes, and starts the note of it in `served`. */
void http_session_answer(struct http_session *session, const struct http_question *question,
                         struct response *response, struct served_request *served);
/* Ends a note, unless it was never started or has ended already. */
void http_session_end(struct http_session *session, struct served_request *served, bool is_whole);
