/* Tells by its content what a path holds, and streams that into a sink. */
#pragma once

#include "corpus/format/ccr.h"
#include "protocols/rrdp/xml.h"

/*
 * What a reader finds in a path, told in the order in which it is found. Arguments last only for
 * the call. Whatever has begun is ended, even if reading fails.
 */
struct input_sink {
    void *context;

    /*
     * A cache is a folder, a tar or an RRDP snapshot, of which only the last has a position. One
     * may lie within another. Of a folder's or tar's objects, only manifests and ROAs are read.
     */
    void (*begin_cache)(void *context);
    bool (*take_cached)(void *context, enum object_type type, struct span bytes, struct error *err);
    void (*end_cache)(void *context, const struct rrdp_position *snapshot);

    /* False passes the delta over, and it has then not begun. URIs have passed uri_check_file. */
    bool (*begin_delta)(void *context, const struct rrdp_position *position);
    bool (*take_change)(void *context, const struct rrdp_item *item, struct error *err);
    void (*end_delta)(void *context);

    /* Any object that an rpkispool logged as new. */
    bool (*take_spooled)(void *context, struct span bytes, struct error *err);
    void (*take_ccr)(void *context, const struct ccr *ccr);
};

/*
 * A path is an RRDP file, a CCR, or a folder or tar. The manifests and ROAs of a folder or tar are
 * one cache, and it may hold any of the other inputs too. Every error names the path.
 */
bool input_read(const struct input_sink *sink, const char *path, struct error *err);
/* An RRDP file or a CCR that is in memory. */
bool input_parse(const struct input_sink *sink, struct span bytes, struct error *err);
