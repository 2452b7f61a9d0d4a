/* What an outside client should hold after a poll, given which servers it could reach. */
#pragma once

#include "sim/pollers/script.h"
#include "sim/pollers/tally.h"

/* A poll that has just ended. All that this points to is borrowed. */
struct poll_facts {
    const struct script *script;
    const struct scripted_poll *poll;
    const struct showing *shown;
    const struct host_counts *hosts; /* what it fetched from each */
};

/* `{0}` holds nothing. */
struct holdings {
    ARRAY(const struct step *) steps; /* by repository; NULL for one that it never reached */
    enum cause outage; /* the gravest that the poll met, at a host that is not dead */
    bool is_behind;    /* that outage left it no way to a repository */
    bool fell_back;
    bool has_dead_host;
};

/*
 * A daemon does not tell which module it served. So a client is taken to have fallen back on a host
 * if it made more rsync connections there than its rsync-only modules call for, and its trust
 * anchors if it `fetches_anchors`.
 */
struct holdings holdings_after(const struct holdings *before, const struct poll_facts *facts,
                               bool fetches_anchors);
/* A step from what is shown to what is held. It borrows `changes`, which must start empty. */
struct step holdings_step(const struct holdings *holdings, const struct corpus *corpus,
                          const struct step *shown, struct file_changes *changes);
void holdings_free(struct holdings *holdings);
