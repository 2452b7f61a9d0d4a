#include "protocols/http/client.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

struct request *http_sync_next(struct http_sync *sync)
{
    const struct http_sync *after = sync->after;
    if (sync->failed || sync->is_over || (after != NULL && !after->is_over && !after->failed))
        return NULL;
    struct request *request = sync->ready != NULL ? sync->ready : sync->ops->next_request(sync);
    sync->ready = NULL;
    sync->in_flight += request != NULL;
    if (request != NULL && after != NULL && request->prerequisite.request_id == 0)
        request->prerequisite = after->prerequisite;
    return request;
}

void http_sync_end(struct http_sync *sync, struct request *request, const char *failure)
{
    sync->prerequisite = (struct prerequisite){request->id, request->prerequisite.depth + 1};
    sync->ops->take_end(sync, request, failure);
    if (--sync->in_flight > 0 || sync->failed)
        return;
    sync->ready = sync->ops->next_request(sync);
    sync->is_over = sync->ready == NULL;
}

bool http_sync_finish(struct http_sync *sync, struct store **store, struct error *err)
{
    if (sync->ready != NULL)
        sync->ops->take_end(sync, sync->ready, "it was never sent");
    bool ok = !sync->failed;
    if (sync->failed)
        *err = sync->error;
    else if (sync->ops->commit != NULL)
        ok = sync->ops->commit(sync, store, err);
    sync->ops->free(sync);
    return ok;
}

void http_sync_fail(struct http_sync *sync, const struct error *reason)
{
    if (!sync->failed)
        sync->error = *reason;
    sync->failed = true;
}

void http_conditions_encode(struct buf *out, const struct http_conditions *conditions)
{
    der_put(out, DER_OCTETS, span_of_text(conditions->etag));
    der_put(out, DER_OCTETS, span_of_text(conditions->last_modified));
}

void http_conditions_decode(struct der *in, struct http_conditions *conditions)
{
    const struct span etag = der_take(in, DER_OCTETS);
    const struct span date = der_take(in, DER_OCTETS);
    der_require(in,
                text_is_printable(etag) && text_is_printable(date) &&
                    text_copy(conditions->etag, sizeof conditions->etag, etag) &&
                    text_copy(conditions->last_modified, sizeof conditions->last_modified, date));
}

void http_sync_tell(const struct http_sync *sync, const char *format, ...)
{
    if (sync->setup.notices.tell == NULL)
        return;
    struct error sentence;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(sentence.message, sizeof sentence.message, format, arguments);
    va_end(arguments);
    sync->setup.notices.tell(sync->setup.notices.context, sentence.message);
}
