/* One of RRDP's files as a client receives it: parsed as it arrives, and checked at its end. */
#pragma once

#include "protocols/rrdp/walk.h"

/* One element of a snapshot or delta, with its content reduced to a hash. */
struct rrdp_operation {
    struct file file; /* only the URI, for a withdrawal */
    bool is_withdrawal;
    bool replaces;
    struct digest replaced_hash;
    struct span patch; /* if it came as one; the file has no hash until that is read */
};

/* A sync's patches. They wait for its last delta, as a base may come in any earlier one. */
struct rrdp_patches {
    const struct rrdp_codec *codec;
    struct arena arena;
    uint64_t bytes; /* of them, and of what they make */
};

/* Fails if the operation does not fit what is staged (RFC 8182, section 3.4.2). */
bool rrdp_apply(struct staging *staging, const struct rrdp_operation *operation, struct error *err);

/* Start it with its first five members, of which it borrows the last four. */
struct rrdp_download {
    struct rrdp_fetch fetch;
    struct rrdp_walk *walk;  /* whose notification it fills in, or is checked against */
    struct arena *arena;     /* for URLs and URIs */
    struct staging *staging; /* that a snapshot goes straight into */
    struct rrdp_patches *patches;

    /* A delta's, which the client applies in their turn, and frees. */
    ARRAY(struct rrdp_operation) operations;
    struct buf *copy; /* the client may set it, to keep bytes that can be a dictionary */

    int status;
    struct rrdp_parser *parser;
    struct digester digester;
    uint64_t declared_bytes; /* if the client checks them */
    uint64_t received_bytes;
    struct rrdp_outcome outcome;
    struct error error; /* that the outcome's failure points to */
};

/* These three follow those of `struct http_sync_ops`. The last completes the outcome. */
void rrdp_download_head(struct rrdp_download *download, const struct response_head *head);
bool rrdp_download_data(struct rrdp_download *download, struct span data);
void rrdp_download_end(struct rrdp_download *download, const char *failure);
