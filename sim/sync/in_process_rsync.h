/* A relying party's rsync connections in process, and what a fault does to them. */
#pragma once

#include "sim/sync/in_process.h"

/* Syncs every module, and marks `result` if a fault ends a connection. It checks no cache. */
bool sync_rsync_in_process(struct store_set *stores, const struct origin *origin,
                           struct trace *trace, struct sync_result *result, struct error *err);

/* What the origin's fault does to a connection to this module now; FAULT_NONE if nothing. */
enum fault_kind rsync_fault_for(const struct origin *origin, const struct location *module);
/*
 * Appends the files that a daemon shows of a module. In the middle of a publication, the first
 * half of what changes is still as it was. True if that makes a difference.
 */
bool rsync_files_shown(const struct origin *origin, const struct location *module,
                       struct file_list *files);
