/* One real sync, from any RRDP server or Erik relay into a cache on disk. */
#pragma once

#include "netem/io/fetch.h"
#include "protocols/protocol.h"
#include "sim/record/record.h"
#include "sim/tools/mirror/cache_folder.h"

/* What a sync did other than the straight way. Start it as `{0}`; its user frees the text. */
struct detours {
    struct buf sentences; /* the first few, a line for each */
    uint64_t count;
    struct error first;
};

enum { MOST_DETOURS_TOLD = 20 };

/* Fills in the record's results, which borrow from `detours`, and from `err` if the sync failed. */
bool mirror_sync(struct cache_folder *cache, const struct protocol *protocol,
                 const struct fetch_setup *setup, struct record *record, struct detours *detours,
                 struct error *err);
