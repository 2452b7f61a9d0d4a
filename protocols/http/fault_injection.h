/* How a fault shows in what a site answers. Both transports get it from here. */
#pragma once

#include "base/map.h"
#include "protocols/common/fault.h"
#include "protocols/http/body_cache.h"

struct site;
struct site_request;
struct response;

/* One version of a notification or an index. */
struct entry_version {
    struct resource resource; /* without a body */
    struct buf bytes;
};

/* Where a client starts its sync of one host. */
struct entry_point {
    char *path;
    struct entry_version current;
    struct entry_version earlier; /* empty if there was none */
    int64_t changed_s;
    int64_t least_date_s; /* real; see injector_least_date_s */
};

/* Part of a site that several hosts share, and what each request for it meets now. */
struct site_outage {
    const char *path_start;
    enum fault_kind kind;
};

struct site_outages {
    ARRAY_MEMBERS(struct site_outage);
};

/* `{0}` does none. */
struct fault_injector {
    struct fault fault;
    const char *spared_host; /* borrowed; may be NULL */
    uint64_t strikes;        /* that changed a response; for the caller to read and reset */
    ARRAY(struct entry_point) entries;
    const struct site_outages *outages; /* borrowed; may be NULL */
    /*
     * For outside clients, which do not say that they retry: it counts the requests for each path,
     * so that each one draws afresh. The trust anchor's certificate is spared.
     */
    bool counts_attempts;
    struct map attempts;
    struct arena arena;
};

/* Faults that strike a whole sync need to know its first path, and what has been there. */
void injector_watch(struct fault_injector *injector, const char *path);
/* After each update of the site. */
bool injector_remember(struct site *site, struct error *err);
/* Before each poll of an outside client, whose strikes and attempts are counted afresh. */
void injector_start_poll(struct fault_injector *injector, struct fault fault);
void injector_free(struct fault_injector *injector);

/* What the fault does to this request; FAULT_NONE if it spares it. */
enum fault_kind injector_draw(struct site *site, const struct site_request *request);
/* Puts what the fault shows in place of a resource, and closes the body that it replaces. */
void injector_swap(struct site *site, enum fault_kind kind, const char *path,
                   struct resource *resource);
/*
 * Versions that were published in one real second share a date, so an outside client that was shown
 * the earlier would never fetch the later. That one is then dated this, and otherwise this is 0.
 */
int64_t injector_least_date_s(const struct fault_injector *injector, const char *path);
/* Spoils a response on its way out. `plain_bytes` is the size of its body before any coding. */
void injector_spoil(struct site *site, enum fault_kind kind, uint64_t plain_bytes,
                    struct response *response);
