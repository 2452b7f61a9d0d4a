/*
 * Estimates what compression makes of a body, piece by piece. Pieces fall into classes by type,
 * size and what precedes them. The first few of each class, and ever fewer after, are really made
 * and compressed behind their real predecessors; the others get the mean ratio of those.
 */
#pragma once

#include "corpus/corpus.h"

enum packing { PACKING_NONE, PACKING_GZIP, PACKING_ZSTD, PACKING_RSYNC, PACKING_COUNT };

/* `{0}` is a new one. */
struct sampler {
    struct map classes;
    struct arena arena;
    uint64_t work_bytes;
};

void sampler_free(struct sampler *sampler);

struct piece {
    struct file_change change; /* `before` only within RRDP's XML */
    uint64_t plain_bytes;
    unsigned type;    /* an object type, or from OBJECT_TYPE_COUNT on a kind of message */
    const void *name; /* the same for all versions of one file */
    const void *kin;  /* the same for pieces with much in common, such as one CA's */
};

/* A product, or its withdrawal. */
struct piece piece_of(struct file_change change, uint64_t plain_bytes);

enum { BODY_REMEMBERED_PIECES = 48 };

/* Start it with the first four members. The pieces must outlive it. */
struct body {
    struct sampler *sampler;
    enum packing packing;
    uint32_t group; /* bodies of one group share their classes */
    /* For RRDP's XML, all that stands around the pieces; otherwise empty. */
    struct span envelope;

    uint64_t count;
    uint64_t kin_run;
    double sent_bytes;
    struct piece recent[BODY_REMEMBERED_PIECES];
};

bool body_add(struct body *body, const struct piece *piece, struct error *err);
/* What a body of only this piece takes. */
bool sampler_alone(struct sampler *sampler, enum packing packing, uint32_t group,
                   const struct piece *piece, uint64_t *sent_bytes, struct error *err);
