/* The user's own server: where it is, and the proof that it serves their folder. */
#pragma once

#include "netem/io/fetch.h"
#include "protocols/protocol.h"
#include "sim/pollers/load/folder.h"

/* Start it as `{0}`. */
struct load_target {
    const struct protocol *protocol;
    const char *url; /* of the folder, without a final slash */
    /* Its name is looked up once, so that all requests go where the proof went. */
    struct endpoint place;
    const char *rsync_url; /* `url`, with that address in place of the name */
    bool has_tls;
    bool is_loopback;
    struct buf trusted_pem; /* its owner may fill it; empty for the system's CAs */
    struct arena arena;
};

/* Sends the server nothing. It is freed whatever the outcome. */
bool load_target_find(struct load_target *target, const char *url, struct error *err);
void load_target_free(struct load_target *target);

/* Puts a random file in the folder, and asks the server for it in one request. */
bool load_target_prove(const struct load_target *target, struct load_folder *folder,
                       struct error *err);

/* For requests that reach only this server. It borrows from the target. */
struct fetch_setup load_target_fetch_setup(const struct load_target *target,
                                           struct transfer_options options);
