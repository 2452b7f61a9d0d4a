#include "netem/io/server_group.h"

size_t server_group_connections(const struct server_group *group)
{
    size_t open = 0;
    for (size_t i = 0; i < group->http.count; i++)
        open += http_server_connections(group->http.items[i]);
    for (size_t i = 0; i < group->rsync.count; i++)
        open += rsync_server_connections(group->rsync.items[i]);
    return open;
}

bool server_group_add_http(struct server_group *group, const struct http_server_setup *setup,
                           struct error *err)
{
    struct http_server *server = http_server_new(setup, err);
    if (server == NULL)
        return false;
    ARRAY_PUSH(&group->http, server);
    return true;
}

void server_group_free(struct server_group *group)
{
    for (size_t i = 0; i < group->http.count; i++)
        http_server_free(group->http.items[i]);
    ARRAY_FREE(&group->http);
    for (size_t i = 0; i < group->rsync.count; i++)
        rsync_server_free(group->rsync.items[i]);
    ARRAY_FREE(&group->rsync);
}
