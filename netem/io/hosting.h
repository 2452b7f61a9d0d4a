/*
 * A repository as outside clients meet it: its site under a throwaway CA, its objects as a tree for
 * rsync, and the files that a client needs in order to trust it.
 */
#pragma once

#include "netem/io/server_group.h"

/* All that this points to is borrowed. */
struct hosting_setup {
    struct site *site;
    struct file_set published;    /* needed only while it opens */
    const char *folder;           /* takes its files, which the caller removes */
    const char *const *web_hosts; /* the names that clients will ask for */
    size_t web_host_count;
};

struct retired_tree {
    const char *name;
    int64_t retired_ns;
};

/* Others only read it. */
struct hosting {
    struct hosting_setup setup;
    const char *ca_file;
    const char *ca_folder; /* with that certificate, under the name by which OpenSSL looks for it */
    const char *tal_folder; /* NULL unless validators accept the trust anchors */
    struct locations anchor_modules;
    struct tls_identity *identity;
    const char *tree; /* within the folder */
    uint64_t tree_count;
    ARRAY(struct retired_tree) retired; /* that daemons may still read */
    struct arena arena;
};

/* From then on the site shows real dates. It is freed whatever the outcome. */
bool hosting_open(struct hosting *hosting, const struct hosting_setup *setup, struct error *err);
void hosting_free(struct hosting *hosting);

struct listening {
    struct event_base *loop;
    const int *https_listeners;
    size_t https_listener_count;
    /* For each host. A port of 0 is replaced by a free one. */
    struct endpoint *rsync_endpoints;
    const bool *lacks_rsync; /* for each host; may be NULL */
    const int
        *first_rsync_listener; /* a socket that listens at the first of them already; or NULL */
    struct visit_sink visits;
    size_t most_https_connections;
    size_t most_rsync_connections;
    struct fault rsync_fault;   /* the site has its own */
    uint64_t sound_rsync_bytes; /* that a daemon sends before that fault breaks it off */
};

/* Adds its servers to an empty group, which the caller frees whatever the outcome. */
bool hosting_listen(const struct hosting *hosting, const struct listening *listening,
                    struct server_group *servers, struct error *err);
/*
 * Brings the tree forward by one step. A daemon that is running keeps the state that it started
 * with, in a tree of its own.
 */
bool hosting_publish(struct hosting *hosting, const struct step *step,
                     const struct server_group *servers, struct error *err);
