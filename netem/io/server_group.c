#include "netem/io/server_group.h"

size_t server_group_connections(const struct server_group *group)
{
    size_t open = group->http != NULL ? http_server_connections(group->http) : 0;
    for (size_t i = 0; i < group->rsync.count; i++)
        open += rsync_server_connections(group->rsync.items[i]);
    return open;
}

void server_group_free(struct server_group *group)
{
    http_server_free(group->http);
    group->http = NULL;
    for (size_t i = 0; i < group->rsync.count; i++)
        rsync_server_free(group->rsync.items[i]);
    ARRAY_FREE(&group->rsync);
}
