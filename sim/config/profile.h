/*
 * How a relying party, a publisher, its CAs and a CDN behave. The folders of configs/ hold the
 * data; profile_keys.def explains each field. A member that
 * is 0 was given as none, unless 0 has a meaning of its own there.
 */
#pragma once

#include "base/buf.h"
#include "protocols/common/trace.h"
#include "protocols/http/client.h"
#include "protocols/http/publisher.h"
#include "sim/config/config_reader.h"
#include "sim/config/option.h"
#include "sim/config/timer_groups.h"
#include "sim/record/names.h"

#define PUBLISHER_BCP "bcp"
#define CDN_NONE "none"
#define CDN_GENERIC "generic"
#define WORKLOAD_UNIFORM "uniform"
#define WORKLOAD_MEASURED "measured"

/* Of configs, profiles, workloads and shapes: the first in which a 0 never stands for none. */
enum { VERSION_OF_TRUE_ZERO = 2 };
enum { MOST_REISSUE_S = 7 * 86400 };

/* What an RRDP client does with an object that is over its cap. */
enum large_object { LARGE_OBJECT_SKIPPED, LARGE_OBJECT_FAILS_FILE, LARGE_OBJECT_ACCEPTED };

/* How a client asks for each trust anchor's certificate over HTTP, if it does at all. */
enum anchor_request { ANCHOR_NONE, ANCHOR_WHOLE, ANCHOR_CONDITIONAL };

struct profile_text {
    char text[1024];
};

/* Its members follow ideal.yaml, and only a few exist. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding) */
struct client_profile {
    int64_t poll_s;
    bool polls_from_end;
    int64_t least_poll_s;
    int64_t most_poll_s;
    int64_t most_backoff_s;
    int64_t rsync_poll_s;
    struct profile_text user_agent;
    enum http_version http;
    bool keeps_alive;
    uint32_t hello_bytes;
    uint32_t concurrency;
    uint32_t erik_concurrency;
    enum compression compression;
    enum conditional conditional;
    bool is_erik_conditional;
    enum anchor_request anchor_request;
    uint32_t repositories;
    uint32_t repositories_per_anchor;
    int64_t slot_wait_s;
    bool forgets_session;
    bool keeps_notification;
    int64_t snapshot_within_s;
    int64_t snapshot_every_s;
    struct client_rules rules;
    uint64_t max_object_bytes;
    uint64_t max_rrdp_object_bytes;
    enum large_object rrdp_large_object;
    uint64_t max_manifest_entries;
    int64_t timeout_s;
    bool times_each_request;
    int64_t stall_timeout_s;
    int64_t fetch_deadline_s;
    double min_rate_bps;
    bool compresses_rsync;
    uint32_t rsync_repositories;
    int64_t rsync_timeout_s;
    int64_t rsync_stall_timeout_s;
    bool rsyncs_each_point;
    uint32_t rsync_points_at_once;
    struct profile_text rsync_whole_hosts; /* with spaces between them */
    uint32_t retries;
    bool retries_only_transient;
    int64_t retry_interval_s;
    bool falls_back;
    int64_t fallback_after_s;
    bool falls_back_at_random;
    bool shares_cache;
    uint32_t threads;
    bool revalidates;
    double verify_ms;
};

struct publisher_profile {
    int64_t delta_interval_s;
    struct retention retention;
    int64_t old_file_retention_s; /* apart, as it says nothing of what is listed */
    int64_t rsync_interval_s;
    double reissue_s;
    struct timer_groups other_timers;
    double reissue_spread_s;
    int64_t reissue_burst_s;
    int64_t reissue_burst_width_s;
    int64_t manifest_life_s;
};

/* What the CAs of one repository do besides their timers. A rate is a share of the objects, a day.
 */
struct ca_activity {
    double renewal_rate;
    int64_t renewal_interval_s;
    double added_rate;
    double replaced_rate;
    double withdrawn_rate;
    double burst_size;
    double size_bias;
    double certificate_rate;
    double largest_ca_reissues;   /* a day */
    double unreachable_reissue_s; /* 0 if CAs without a certificate act as the others do */
};

struct cdn_profile {
    uint32_t edges; /* 0 if there is no CDN */
    double origin_rtt_ms;
    uint64_t max_object_bytes;
    uint64_t max_compressed_bytes;
    uint64_t min_compressed_bytes;
    enum compression best_compression;
    bool compresses_erik;
};

struct profiles {
    struct client_profile client;
    struct publisher_profile publisher;
    struct ca_activity activity;
    struct parameters parameters;
    struct cdn_profile cdn;
};

enum storage {
    STORED_BOOL,
    STORED_UINT32,
    STORED_INT64,
    STORED_UINT64,
    STORED_DOUBLE,
    STORED_CAP,
    STORED_TEXT,
    STORED_TIMERS
};

/* A key of a profile's file and of --set, and the member of `struct profiles` that it sets. */
struct profile_field {
    const char *key;
    const char *help;                  /* whole sentences, in Markdown */
    const struct parameter *parameter; /* NULL unless it is a protocol's, which has no member */
    size_t offset;
    size_t size;
    enum storage storage; /* an enum is stored as a uint32_t */
    enum quantity quantity;
    double least;
    double most;
    const char *choices; /* with a space between them; one is stored as its position */
    enum need needs[MOST_NEEDS];
    enum option_id outranked_by; /* the axis that replaces it, if `is_outranked` */
    bool is_outranked;
    bool refuses_zero; /* as its member is 0 for none */
};

/* The profiles' fields, and then the protocols' parameters. Past the last, its key is NULL. */
struct profile_field profile_field_at(size_t place);
/* By its key as --set spells it; its key is NULL if there is none. */
struct profile_field profile_field_find(struct span key);

/* By its key as a file of this kind spells it, or --set for NULL; NULL if there is none. */
const struct profile_field *profile_field_in(const char *kind, struct span key);
/* Whether the text is a 0 that stood for none before VERSION_OF_TRUE_ZERO. */
bool profile_field_took_for_none(const struct profile_field *field, struct span text);

/* Reads a number or a choice into the field's member of `target`. */
bool profile_field_assign(void *target, const struct profile_field *field, struct span text,
                          struct error *err);

/* The names of those that are built in. NULL past the last. */
const char *profile_built_in(const char *kind, size_t index);
const char *profile_client_name(size_t index);
const char *profile_publisher_name(size_t index);
const char *profile_workload_name(size_t index);
const char *profile_cdn_name(size_t index);

/* Whether what a user gave in place of a name is the path of a file. */
bool profile_is_path(struct span name);

/* In these, `kind` names a folder of configs/, as "client" does, and `name` may be a path. */
bool profile_read(const char *kind, const char *name, struct config_entries entries,
                  struct error *err);
/*
 * Sets every field of a client, publisher or CDN: as the default has it, then as any profile that
 * `name` extends, and then as `name` does.
 */
bool profile_load(struct profiles *profiles, const char *kind, const char *name, struct error *err);

/* Which fields a mapping has set so far. `{0}` is none. */
struct fields_seen {
    bool has[128];
};

/*
 * Sets the field whose key is the present event. A workload may set a publisher's fields too. The
 * value may be a mapping that says where it comes from.
 */
bool profile_read_field(struct config_reader *reader, const char *kind, struct profiles *profiles,
                        struct fields_seen *seen, struct error *err);

/* Values for some fields, to lay over those of another profile. `{0}` changes nothing. */
struct profile_changes {
    struct profiles values;
    struct fields_seen seen;
};

void profiles_change(struct profiles *profiles, const struct profile_changes *changes);
/* How far a key is from the nearest that a file of this kind may have; 0 if it is one. */
size_t profile_key_distance(const char *kind, struct span key);

/* `overrides` is NULL, or KEY=VALUE pairs with a space between them. */
bool profiles_override(struct profiles *profiles, const char *overrides, struct error *err);
/* Checks one override, and appends it in the form that profiles_override takes. */
bool profile_add_override(struct buf *out, struct span key, struct span value, struct error *err);
