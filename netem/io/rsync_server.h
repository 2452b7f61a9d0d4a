/*
 * Real rsync daemons for one host's modules. It accepts each connection itself and hands it to a
 * daemon, as inetd would, so that the kernel can count its bytes.
 */
#pragma once

#include <event2/event.h>

#include "corpus/catalogue/corpus.h"
#include "netem/io/breaker.h"
#include "netem/io/visit.h"
#include "protocols/common/fault.h"

struct rsync_server_setup {
    struct event_base *loop;
    const struct corpus *corpus;
    const struct location *host;
    const char *folder; /* takes the daemons' configuration */
    const char *tree;   /* within that folder; it holds HOST/MODULE */
    struct visit_sink visits;
    size_t most_connections; /* past this many, a new one takes the place of the oldest */
    const struct location *extra_module; /* outside the corpus's own; may be NULL */
    const int *listener;                /* a socket that listens at the endpoint already, or NULL */
    const struct location *only_module; /* NULL: all of the host's */
    /* Each connection draws afresh. Kinds that fault_suits_daemon refuses do nothing. */
    struct fault fault;
    struct break_point point; /* for a fault that breaks a connection off */
};

#define RSYNC_SERVED_TREE "served"

struct rsync_server;

/* Listens at `endpoint`, whose port 0 is replaced by a free one. NULL on failure. */
struct rsync_server *rsync_server_new(const struct rsync_server_setup *setup,
                                      struct endpoint *endpoint, struct error *err);
size_t rsync_server_connections(const struct rsync_server *server);
/* When the oldest of them came, by CLOCK_MONOTONIC; INT64_MAX if there is none. */
int64_t rsync_server_busy_since_ns(const struct rsync_server *server);
/* Serves another tree to new connections. */
bool rsync_server_move(struct rsync_server *server, const char *tree, struct error *err);
/* From now on, FAULT_UNAVAILABLE closes new connections, and FAULT_STALL leaves them waiting. */
bool rsync_server_set_outage(struct rsync_server *server, enum fault_kind kind, struct error *err);
/* Kills the daemons that are left. */
void rsync_server_free(struct rsync_server *server);
