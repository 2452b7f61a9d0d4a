/*
 * How a relying party and a publisher behave. configs/clients and configs/publishers hold the data,
 * and ideal.yaml and bcp.yaml there explain each field. In a limit, 0 is none.
 */
#pragma once

#include "base/buf.h"
#include "protocols/common/trace.h"
#include "protocols/http/client.h"
#include "protocols/http/publisher.h"

#define CLIENT_IDEAL "ideal"
#define PUBLISHER_BCP "bcp"

struct client_profile {
    int64_t poll_s;
    int64_t rsync_poll_s;
    enum http_version http;
    bool keeps_alive;
    uint32_t concurrency;
    uint32_t erik_concurrency;
    enum compression compression;
    enum conditional conditional;
    uint32_t repositories;
    struct client_rules rules;
    uint64_t max_object_bytes;
    int64_t timeout_s;
    int64_t stall_timeout_s;
    double min_rate_bps;
    bool compresses_rsync;
    uint32_t rsync_repositories;
    int64_t rsync_timeout_s;
    uint32_t retries;
    int64_t retry_interval_s;
    bool falls_back;
    int64_t fallback_after_s;
    bool shares_cache;
    uint32_t threads;
    bool revalidates;
    double verify_ms;
};

struct publisher_profile {
    int64_t delta_interval_s;
    struct retention retention;
    int64_t rsync_interval_s;
    double reissue_s;
    double reissue_spread_s;
    int64_t reissue_burst_s;
};

struct profiles {
    struct client_profile client;
    struct publisher_profile publisher;
};

/* The names of the profiles. NULL past the last. */
const char *profile_client_name(size_t index);
const char *profile_publisher_name(size_t index);

/* `overrides` is NULL, or KEY=VALUE pairs with a space between them. */
bool profiles_load(struct profiles *profiles, const char *client, const char *publisher,
                   const char *overrides, struct error *err);

/* Checks one override, and appends it in the form that profiles_load takes. */
bool profile_add_override(struct buf *out, struct span key, struct span value, struct error *err);

/* The longest time, up to a minute, of which both of a publisher's intervals are multiples. */
int64_t publisher_tick_s(const struct publisher_profile *publisher);
