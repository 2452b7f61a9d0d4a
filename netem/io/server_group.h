/* The servers that run on one event loop. `{0}` has none. It owns them. */
#pragma once

#include "netem/io/http_server.h"
#include "netem/io/rsync_server.h"

struct server_group {
    ARRAY(struct http_server *) http;
    ARRAY(struct rsync_server *) rsync;
};

bool server_group_add_http(struct server_group *group, const struct http_server_setup *setup,
                           struct error *err);
size_t server_group_connections(const struct server_group *group);
/* Ends every connection, and leaves the group empty. */
void server_group_free(struct server_group *group);
