/*
 * Estimates what compression makes of a body, part by part. Parts fall into classes by type,
 * size and what precedes them. The first few of each class, and ever fewer after, are really made
 * and compressed behind their real predecessors; the others get the mean ratio of those.
 *
 * A long part may repeat one that stands far back in zstd's window. Whether zstd finds that depends
 * on all that lies between, so such a part is sampled in a stream of the whole window.
 */
#pragma once

#include "base/stream.h"
#include "corpus/catalogue/corpus.h"

enum compressor {
    COMPRESSOR_NONE,
    COMPRESSOR_GZIP,
    COMPRESSOR_ZSTD,
    COMPRESSOR_RSYNC,
    COMPRESSOR_COUNT
};

/* A new one has only its memo. */
struct sampler {
    struct hash_memo *memo; /* its corpus's */
    struct map classes;
    struct map revisions; /* the classes of revision.h */
    struct arena arena;
    uint64_t work_bytes;
    uint64_t exact_bytes;
    uint64_t revision_bytes;
};

void sampler_free(struct sampler *sampler);
/* For an experiment that is known to be large: it spends from the start as it would later. */
void sampler_start_thrift(struct sampler *sampler);
/*
 * Whether to make so many bytes in full rather than sample them, which it then counts as done. A
 * small body has too few parts for errors to cancel, unless the experiment has very many of them.
 */
bool sampler_affords(struct sampler *sampler, uint64_t plain_bytes);
/* The length of a compressor's stream of bytes in memory, which it closes. */
double drained_size(struct stream *stream);

static inline uint64_t octave_of(uint64_t number)
{
    return number > 0 ? 64 - (uint64_t)__builtin_clzll(number) : 0;
}

struct body_part {
    struct file_change change; /* `before` only within RRDP's XML */
    uint64_t plain_bytes;
    unsigned type;      /* an object type, or from OBJECT_TYPE_COUNT on a kind of message */
    const void *name;   /* the same for all versions of one file */
    const void *issuer; /* the same for parts with much in common, such as one CA's */
    uint64_t kin;       /* the same for long parts that may repeat each other; 0 for a short one */
};

/* A part is long if it has so many bytes besides keys and signatures. */
enum { LONG_PART_BYTES = 4 << 10 };

/* A product, or its withdrawal. */
struct body_part body_part_of(struct file_change change, uint64_t plain_bytes);

struct past_part {
    struct body_part part;
    uint64_t repeats; /* how many of its kin led up to it, each within zstd's window of the next */
};

/*
 * A body that is being estimated, which starts with `count` and all after it zero. Once a part has
 * been added, it must be freed and not copied.
 */
struct body {
    struct sampler *sampler;
    enum compressor compressor;
    uint32_t group; /* bodies of one group share their classes */
    /* For RRDP's XML, all that stands around the parts; otherwise empty. */
    struct span envelope;
    /* Appends a part as it stands in the body. NULL if it is just the object's bytes. */
    void (*wrap)(struct buf *out, const struct file_change *change, struct span content);
    /* For COMPRESSOR_RSYNC: what the last of these files adds to a stream of the others. */
    bool (*measure_last)(const struct span *files, size_t count, double *bytes, struct error *err);

    uint64_t count;
    uint64_t issuer_run;
    double sent_bytes;
    ARRAY(struct past_part) recent; /* a ring */
    struct zstd_meter *meter;       /* from the first repeat that is sampled */
    uint64_t metered;               /* the count of parts when that was last fed */
};

void body_free(struct body *body);
/* What its gzip or zstd really makes of these bytes, as a whole body. */
double body_compressed_size(const struct body *body, struct span plain);
bool body_add(struct body *body, const struct body_part *part, struct error *err);
/* The compressor has seen this part, but it is paid for elsewhere and is kin to no later one. */
void body_pass(struct body *body, const struct body_part *part);
/* Appends a part as it stands in the body, uncompressed. */
bool body_render(struct buf *out, const struct body *body, const struct file_change *change,
                 struct error *err);
/*
 * What an empty body would take with only this part, which is sent as it is if it does not shrink.
 */
bool body_estimate_alone(const struct body *body, const struct body_part *part,
                         uint64_t *sent_bytes, struct error *err);
