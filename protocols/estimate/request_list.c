#include "protocols/estimate/request_list.h"

#include "protocols/http/site.h"

uint32_t request_list_add(struct request_list *list, struct estimated_request request,
                          const uint64_t *object_bytes, struct error *err)
{
    static const uint64_t no_objects[OBJECT_TYPE_COUNT];
    request.depth = request.cause > 0 ? list->items[request.cause - 1].depth + 1 : 0;
    if (request.status == 404)
        request.plain_bytes = request.sent_bytes = strlen(SITE_NOT_FOUND_PAGE);
    if (request.url == NULL || !ARRAY_PUSH(list, request))
        return fail_memory(err);
    ledger_charge_body(list->ledger, request.sent_bytes, request.plain_bytes,
                       object_bytes != NULL ? object_bytes : no_objects);
    return (uint32_t)list->count;
}

void request_list_free(struct request_list *list)
{
    ARRAY_FREE(list);
    arena_free(&list->urls);
}
