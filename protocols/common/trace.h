/* The shape of a sync: what was sent, and what waited for what. Any link can be applied to it. */
#pragma once

#include "corpus/catalogue/file_set.h"
#include "corpus/crypto/suite.h"

enum http_version { HTTP_2, HTTP_1_1 };
/* rsync takes all but the first as -z. */
enum compression {
    COMPRESSION_NONE,
    COMPRESSION_STANDARD,
    COMPRESSION_ZSTD,
    COMPRESSION_DICTIONARY
};
enum conditional { CONDITIONAL_ETAG, CONDITIONAL_DATE, CONDITIONAL_BOTH, CONDITIONAL_NONE };
enum key_exchange { KEX_X25519, KEX_X25519_MLKEM768, KEX_MLKEM1024 };

/* How a client uses the network. */
struct transfer_options {
    enum compression compression;
    enum http_version version;
    /*
     * Requests in flight to one origin: streams of one HTTP/2 connection, or HTTP/1.1 connections.
     */
    uint32_t concurrency;
    /* Of the server's chain, in a simulation; NULL is the emulator's own. */
    const struct suite *tls_suite;
    enum key_exchange key_exchange;
    uint32_t
        hello_bytes; /* its ClientHello with an X25519 share, in a simulation; 0 is libcurl's */
    enum conditional conditional; /* the first falls back on the date, without a tag */
    bool closes_connections;      /* after each request */
    uint32_t stall_timeout_ms; /* after which it gives up a silent transfer; 0 if none can stall */
    bool passes_cdn;           /* so the trace has cache notes */
    /* If the most is not 0, only that CDN compresses, and only bodies of the sizes between these.
     */
    uint64_t most_compressed_bytes;
    uint64_t least_compressed_bytes;
};

bool transfer_options_equal(const struct transfer_options *a, const struct transfer_options *b);

/* Whether the way to the client leaves a body of this size to be compressed. */
static inline bool transfer_may_compress(const struct transfer_options *options,
                                         uint64_t plain_bytes)
{
    return options->most_compressed_bytes == 0 || (plain_bytes >= options->least_compressed_bytes &&
                                                   plain_bytes <= options->most_compressed_bytes);
}

/* Whether requests share one connection as streams. */
static inline bool transfer_multiplexes(const struct transfer_options *options)
{
    return options->version == HTTP_2 && !options->closes_connections;
}

/* One request and its response, in bytes of TCP payload. Request `id` is at index `id - 1`. */
struct exchange {
    uint32_t prerequisite_id; /* the request whose response made the client send this one, or 0 */
    uint32_t scope;           /* which of the hosts that were synced together it is for, from 0 */
    bool starts_origin;       /* those before it went to other origins */
    bool is_to_second_server;
    bool is_stalled;
    bool ends_connection;
    uint32_t up_bytes;
    uint64_t down_bytes;
};

/* What a shared cache needs to know of an exchange. `{0}` is one that it cannot keep. */
struct cache_note {
    uint64_t url_hash;
    uint64_t variant;    /* a hash of the request's headers that the response varies by */
    uint64_t version;    /* a hash of its ETag and date */
    uint64_t body_bytes; /* as the origin sends it */
    uint32_t head_bytes;
    uint32_t max_age_s;
    bool is_unmodified;
};

struct largest_response {
    uint64_t bytes;
    char url[200]; /* perhaps only its start */
};

/* One folder's part of a connection: its list, the client's requests, and the answers. */
struct rsync_folder_turn {
    uint64_t entries;
    uint64_t list_bytes;
    uint64_t requests;
    uint64_t request_bytes;
    uint64_t answer_bytes;
    bool fetches_files; /* its other requests only report folders as changed */
};

enum rsync_ending { RSYNC_FINISHED, RSYNC_REFUSED, RSYNC_BROKEN, RSYNC_STALLED };

/* A file that a connection brought whole, once so many bytes of its answers had come. */
struct rsync_arrival {
    const struct file *file; /* the corpus's object */
    uint64_t answer_bytes;
};

/* How the bytes fell into the connection's turns, which is what its duration depends on. */
struct rsync_turns {
    ARRAY(struct rsync_folder_turn) folders;
    ARRAY(struct rsync_arrival) arrivals; /* in order; only if the trace lists objects */
    uint64_t retries;                     /* files sent again after a failed checksum */
    enum rsync_ending ending;
    /* If many connections carry these turns, a few at once: how many such rounds follow the first.
     */
    uint64_t later_rounds;
};

struct trace {
    struct transfer_options options;
    /* Whether to note which objects came when, as a sync that may be cut off needs. */
    bool lists_objects;
    ARRAY(struct exchange) exchanges;
    /* Only if it lists objects: for each exchange, what it fetched by hash, or NULL. */
    ARRAY(const struct file *) objects;
    /* These two only if it passes a CDN. There is a note for each exchange. */
    ARRAY(struct cache_note) cache_notes;
    struct largest_response largest;
    ARRAY(struct rsync_turns) rsync_connections;
};

static inline void trace_free(struct trace *trace)
{
    ARRAY_FREE(&trace->exchanges);
    ARRAY_FREE(&trace->objects);
    ARRAY_FREE(&trace->cache_notes);
    for (size_t i = 0; i < trace->rsync_connections.count; i++) {
        ARRAY_FREE(&trace->rsync_connections.items[i].folders);
        ARRAY_FREE(&trace->rsync_connections.items[i].arrivals);
    }
    ARRAY_FREE(&trace->rsync_connections);
}

/*
 * Gives request `id` its note, whose body has `plain_bytes` before compression. The note's own size
 * is that which the client got.
 */
void trace_note(struct trace *trace, uint32_t id, const char *url, struct cache_note note,
                uint64_t plain_bytes);
/* Overwrites `copy`, which the caller frees. */
void trace_copy(struct trace *copy, const struct trace *trace);
