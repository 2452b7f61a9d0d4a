#include "protocols/protocol.h"

#include "corpus/format/web.h"
#include "protocols/erik/erik.h"
#include "protocols/rrdp/rrdp.h"
#include "protocols/rsync/rsync.h"

/* What all of Erik's clients have in common. */
#define ERIK_TRAITS                                                                                \
    .transport = TRANSPORT_HTTP, .covers = COVERS_ALL_HOSTS, .commits = COMMITS_MANIFEST,          \
    .family = FAMILY_ERIK, .upstream = "rrdp", .follows_manifests = true, .keep = erik_keep,       \
    .publisher_new = erik_relay_new, .add_url = erik_add_url, .entry_path_part = ERIK_INDEX_PATH,  \
    .snapshot_path_part = ERIK_SNAPSHOT_PATH, .second_host = ERIK_SECOND_RELAY_HOST

static const struct protocol protocols[] = {
    {.name = "rsync",
     .transport = TRANSPORT_RSYNC,
     .covers = COVERS_MODULE,
     .commits = COMMITS_FILE,
     .family = FAMILY_RSYNC,
     .is_deployed = true,
     .estimator = &rsync_estimator,
     .keep = rsync_keep},
    {.name = "rrdp",
     .transport = TRANSPORT_HTTP,
     .covers = COVERS_HOST,
     .commits = COMMITS_REPOSITORY,
     .family = FAMILY_RRDP,
     .fallback = "rsync",
     .has_sessions = true,
     .is_deployed = true,
     .estimator = &rrdp_estimator,
     .publisher_new = rrdp_publisher_new,
     .sync_new = rrdp_sync_new,
     .add_url = rrdp_add_url,
     .entry_path_part = "/" WEB_NOTIFICATION,
     .snapshot_path_part = "/snapshot.xml"},
    {.name = "erik", ERIK_TRAITS, .estimator = &erik_estimator, .sync_new = erik_sync_new},
    {.name = "erik-prefetch",
     ERIK_TRAITS,
     .estimator = &erik_prefetching_estimator,
     .sync_new = erik_prefetching_sync_new},
    {.name = "erik-adaptive",
     ERIK_TRAITS,
     .runs_only_if_named = true,
     .estimator = &erik_adaptive_estimator,
     .sync_new = erik_adaptive_sync_new},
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
