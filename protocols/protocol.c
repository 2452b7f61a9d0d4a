#include "protocols/protocol.h"

#include "corpus/format/web.h"
#include "protocols/erik/erik.h"
#include "protocols/erik/parameters.h"
#include "protocols/rrdp/patch.h"
#include "protocols/rsync/rsync.h"

#define RRDP_TRAITS                                                                                \
    .transport = TRANSPORT_HTTP, .covers = COVERS_REPOSITORY, .commits = COMMITS_REPOSITORY,       \
    .family = FAMILY_RRDP, .fallback = "rsync", .logs_changes = true, .has_sessions = true,        \
    .add_url = rrdp_add_url, .entry_path_part = "/" WEB_NOTIFICATION,                              \
    .snapshot_path_part = "/snapshot.xml"

/* What all of Erik's clients have in common. */
#define ERIK_TRAITS                                                                                \
    .transport = TRANSPORT_HTTP, .covers = COVERS_ALL_HOSTS, .commits = COMMITS_MANIFEST,          \
    .family = FAMILY_ERIK, .upstream = "rrdp", .follows_manifests = true, .logs_changes = true,    \
    .keep = erik_keep, .publisher_new = erik_relay_new, .add_url = erik_add_url,                   \
    .entry_path_part = ERIK_INDEX_PATH, .snapshot_path_part = ERIK_SNAPSHOT_PATH,                  \
    .second_host = ERIK_SECOND_RELAY_HOST, .extends_dictionaries = true,                           \
    .parameters = &erik_parameter_table

static const struct protocol protocols[] = {
    {.name = "rsync",
     .transport = TRANSPORT_RSYNC,
     .covers = COVERS_MODULE,
     .commits = COMMITS_FILE,
     .family = FAMILY_RSYNC,
     .compares_mtimes = true,
     .takes_slot = true,
     .is_deployed = true,
     .estimator = &rsync_estimator,
     .keep = rsync_keep},
    {.name = "rrdp",
     RRDP_TRAITS,
     .is_deployed = true,
     .estimator = &rrdp_estimator,
     .publisher_new = rrdp_publisher_new,
     .sync_new = rrdp_sync_new},
    {.name = "erik", ERIK_TRAITS, .estimator = &erik_estimator, .sync_new = erik_sync_new},
    {.name = "erik-prefetch",
     ERIK_TRAITS,
     .prefetches = true,
     .estimator = &erik_prefetching_estimator,
     .sync_new = erik_prefetching_sync_new},
    {.name = "erik-adaptive",
     ERIK_TRAITS,
     .runs_only_if_named = true,
     .prefetches = true,
     .estimator = &erik_adaptive_estimator,
     .sync_new = erik_adaptive_sync_new},
    {.name = "rrdp-patch",
     RRDP_TRAITS,
     .runs_only_if_named = true,
     .is_nonstandard = true,
     .estimator = &rrdp_patch_estimator,
     .publisher_new = rrdp_patch_publisher_new,
     .sync_new = rrdp_patch_sync_new},
};

const struct protocol *protocol_at(size_t index)
{
    return index < COUNT_OF(protocols) ? &protocols[index] : NULL;
}

const struct protocol *protocol_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(protocols); i++) {
        if (strcmp(protocols[i].name, name) == 0)
            return &protocols[i];
    }
    return NULL;
}

const struct parameter *protocol_parameter_at(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(protocols); i++) {
        const struct parameter_table *table = protocols[i].parameters;
        /* Protocols that share a table stand together. */
        if (table == NULL || (i > 0 && table == protocols[i - 1].parameters))
            continue;
        if (index < table->count)
            return &table->items[index];
        index -= table->count;
    }
    return NULL;
}

const struct parameter_table *protocol_parameters_with(struct span key)
{
    for (size_t i = 0; i < COUNT_OF(protocols); i++) {
        const struct parameter_table *table = protocols[i].parameters;
        for (size_t j = 0; table != NULL && j < table->count; j++) {
            if (span_equal(key, span_of_text(table->items[j].key)))
                return table;
        }
    }
    return NULL;
}

bool protocol_is_nonstandard(const struct protocol *protocol, const struct parameters *values)
{
    if (protocol->is_nonstandard)
        return true;
    return protocol->parameters != NULL && protocol->parameters->is_nonstandard(values);
}
