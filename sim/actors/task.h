/* What a relying party does about a source once a sync of it has ended. For relying_party.c. */
#pragma once

#include "sim/actors/relying_party.h"

/* Keeps the list's counts right. */
void task_set_state(struct task_list *tasks, struct task *task, enum task_state state);
/* Adds a finished task, and an empty cache, for each known source of a route that lacks one. */
void tasks_extend(struct relying_party *rp, enum route route);

/*
 * Has a repository fetched by rsync: it queues those of its modules that this poll has not asked
 * for yet. If all have ended already, the repository is done at once.
 */
bool task_queue_modules(struct relying_party *rp, size_t repository, struct error *err);

/* When the poll in hand gives up its syncs; INT64_MAX for never. */
int64_t tasks_deadline_ns(const struct relying_party *rp);
/* Ends every task that waits, and fails the poll if there is one. */
void tasks_give_up(struct relying_party *rp);

/*
 * Takes the caches and costs of a transfer that has ended. Each of its sources is then done, sleeps
 * until a retry, or has queued its fallback.
 */
bool tasks_conclude(struct relying_party *rp, const struct transfer *transfer, struct error *err);
