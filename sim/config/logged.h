/* What a server's log counted of its validators: the value of --logged, which fit writes. */
#pragma once

#include "base/buf.h"

/* Their names are those in the text, and their order is that of the records' fields. */
enum logged_kind {
    LOGGED_NOTIFICATION,
    LOGGED_UNMODIFIED,
    LOGGED_DELTA,
    LOGGED_SNAPSHOT,
    LOGGED_RSYNC,
    LOGGED_KIND_COUNT
};

struct logged_sum {
    double requests;
    double bytes;
};

static inline void logged_sum_add(struct logged_sum *sum, struct logged_sum more, double factor)
{
    sum->requests += factor * more.requests;
    sum->bytes += factor * more.bytes;
}

struct logged {
    double span_s;
    struct logged_sum of[LOGGED_KIND_COUNT];
};

/* As in "span=1d notification=900/4MB delta=1200/80MB". A kind that is left out had none. */
bool logged_parse(struct span text, struct logged *logged, struct error *err);
void logged_add_text(struct buf *out, const struct logged *logged);
