/* One real sync, from any RRDP server or Erik relay into a cache on disk. */
#pragma once

#include "netem/io/fetch.h"
#include "protocols/protocol.h"
#include "sim/record/record.h"
#include "sim/tools/mirror/cache_folder.h"

/* Fills in the record's results, which borrow from `err` if the sync failed. */
bool mirror_sync(struct cache_folder *cache, const struct protocol *protocol,
                 const struct fetch_setup *setup, struct record *record, struct error *err);
