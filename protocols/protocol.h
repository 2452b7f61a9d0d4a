/*
 * The table of protocols. A row names a protocol's traits, so that the simulator never has to ask
 * which protocol it has.
 */
#pragma once

#include "protocols/estimate/estimator.h"
#include "protocols/http/client.h"
#include "protocols/http/publisher.h"

enum transport { TRANSPORT_RSYNC, TRANSPORT_HTTP, TRANSPORT_COUNT };

/* What one sync covers. */
enum coverage {
    COVERS_MODULE,
    COVERS_REPOSITORY,
    COVERS_ALL_HOSTS, /* a relay serves every host, over the same connections */
};

/* What a client commits at once, and so keeps of a sync that is cut off. */
enum commit_unit { COMMITS_FILE, COMMITS_MANIFEST, COMMITS_REPOSITORY };

/* Which of a profile's fields apply. */
enum protocol_family { FAMILY_RSYNC, FAMILY_RRDP, FAMILY_ERIK, PROTOCOL_FAMILY_COUNT };

struct protocol {
    const char *name;
    enum transport transport;
    enum coverage covers;
    enum commit_unit commits;
    enum protocol_family family;
    const char *fallback; /* the protocol that a client may turn to when this one fails; or NULL */
    const char *upstream; /* the protocol by which its server learns what is published; or NULL */
    /* A client reaches only the current manifests and their files, not all that is published. */
    bool follows_manifests;
    bool compares_mtimes;    /* a client tells by a file's time whether it has changed */
    bool logs_changes;       /* its deltas or segments each hold all that changed since the last */
    bool takes_slot;         /* a server allows only so many connections at once */
    bool has_sessions;       /* and so is what a timeline's resets and outages strike */
    bool prefetches;         /* a client takes objects in bulk before it asks by hash */
    bool is_deployed;        /* validators ship it */
    bool runs_only_if_named; /* and so is not among "all" */
    bool is_nonstandard;     /* whatever its parameters; it is served only in place of its family */
    /* It uses dictionaries in a way that RFC 9842 does not foresee. */
    bool extends_dictionaries;

    const struct parameter_table *parameters; /* NULL if it has none */
    const struct estimator_ops *estimator;
    /*
     * Gives the cache that a sync from `before` to `after` leaves if it is cut off when only
     * `arrived` (the corpus's objects) have come. The caller releases it. NULL if nothing is kept.
     */
    bool (*keep)(struct store *before, const struct store *after, struct file_set arrived,
                 struct store **kept, struct error *err);

    /* The rest is NULL for rsync, which is a duplex stream and not requests. */

    struct publisher *(*publisher_new)(const struct corpus *corpus,
                                       const struct parameters *parameters);
    struct http_sync *(*sync_new)(const struct sync_setup *setup);
    /* Appends the URL at which a client starts, for one of the protocol's sources. */
    void (*add_url)(struct buf *out, const struct corpus *corpus, const struct location *source);
    /* Text that only the path of such a URL has, and only that of a snapshot. */
    const char *entry_path_part;
    const char *snapshot_path_part;
    /* Another server with the same content, to which a client turns from a faulty one; or NULL. */
    const char *second_host;
};

/* NULL past the last. */
const struct protocol *protocol_at(size_t index);
/* NULL if there is none of that name. */
const struct protocol *protocol_find(const char *name);

/* Every protocol's parameters, with repeats where variants share them. NULL past the last. */
const struct parameter *protocol_parameter_at(size_t index);
/* The table that lists the parameter with this key; NULL if there is none. */
const struct parameter_table *protocol_parameters_with(struct span key);
bool protocol_is_nonstandard(const struct protocol *protocol, const struct parameters *values);

static inline bool protocol_is_http(const struct protocol *protocol)
{
    return protocol->transport == TRANSPORT_HTTP;
}

/* What a client syncs one by one, each into a store of its own. */
static inline const struct locations *protocol_sources(const struct protocol *protocol,
                                                       const struct corpus *corpus)
{
    if (protocol->covers == COVERS_REPOSITORY)
        return &corpus->repositories;
    return protocol->covers == COVERS_MODULE ? &corpus->modules : &corpus->hosts;
}
