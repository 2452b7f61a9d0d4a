/* The back end that passes real messages between a protocol's two ends, in process. */
#include "sim/sync/in_process.h"
#include "sim/sync/sync.h"

static bool run_in_process(const struct sync_backend *backend, struct published *published,
                           const struct sync_request *request, struct sync *sync, struct error *err)
{
    (void)backend;
    struct origin view =
        origin_view(&published->origin, published->setup.protocol, &request->fault);
    SCOPED(store_set_free) struct store_set stores = {0};
    sync_open_stores(sync, published, &stores);
    if (!sync_in_process(&stores, &view, &sync->trace, &sync->result, err))
        return false;
    sync_take_stores(sync, published, &stores);
    return true;
}

struct sync_backend bytes_backend(void)
{
    return (struct sync_backend){.run = run_in_process};
}
