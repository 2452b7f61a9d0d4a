#include "netem/model/reception.h"

#include "protocols/http/coding.h"

static bool feed_client(void *context, struct span data, struct error *err)
{
    struct reception *reception = context;
    reception->decoded_bytes += data.len;
    return reception->sync->ops->take_data(reception->sync, reception->request, data) ||
           fail(err, "stopped by the client");
}

/* The one that was offered, unless the header names another that it lists. */
static struct dictionary dictionary_named(const struct dictionary *offered, struct span header)
{
    struct dictionary named = {.exists = true};
    memcpy(named.hash.bytes, header.data + header.len - DIGEST_BYTES, DIGEST_BYTES);
    const struct span *bytes =
        offered->listed != NULL ? map_get(offered->listed, digest_span(&named.hash)) : NULL;
    if (bytes == NULL)
        return *offered;
    named.bytes = *bytes;
    return named;
}

static bool feed_dcz_header(struct reception *reception, struct span sent, struct error *err)
{
    struct buf *header = &reception->dcz_header;
    buf_add(header, span_take(&sent, DCZ_HEADER_BYTES - header->len));
    if (header->len < DCZ_HEADER_BYTES)
        return true;
    reception->awaits_dcz_header = false;
    const struct vault *vault = reception->sync->setup.vault;
    struct dictionary named = dictionary_named(&reception->request->dictionary, buf_span(header));
    if (named.bytes.len == 0) {
        if (!vault->get(vault->context, &named.hash, &reception->dictionary, err))
            return fail_in(err, "its dictionary");
        named.bytes = buf_span(&reception->dictionary);
    }
    reception->unzstd =
        unzstd_new_dcz((struct sink){feed_client, reception}, named.bytes, &named.hash);
    return unzstd_feed(reception->unzstd, buf_span(header), err) &&
           unzstd_feed(reception->unzstd, sent, err);
}

static bool start_decoder(struct reception *reception, enum coding coding, struct error *err)
{
    const struct sink client = {feed_client, reception};
    switch (coding) {
    case CODING_IDENTITY:
        return true;
    case CODING_GZIP:
        reception->gunzip = gunzip_new(client);
        return true;
    case CODING_ZSTD:
        reception->unzstd = unzstd_new(client);
        return true;
    case CODING_DCZ:
        reception->awaits_dcz_header = true;
        return reception->request->dictionary.exists ||
               fail(err, "the content coding is dcz, but no dictionary was offered");
    default:
        return fail(err, "the content coding is not gzip, zstd or dcz");
    }
}

static bool finish_decoder(const struct reception *reception, struct error *err)
{
    if (reception->awaits_dcz_header)
        return fail(err, "the body ends within its dcz header");
    return (reception->gunzip == NULL || gunzip_finish(reception->gunzip, err)) &&
           (reception->unzstd == NULL || unzstd_finish(reception->unzstd, err));
}

void reception_head(struct reception *reception, const struct response_head *head,
                    struct span coding)
{
    const struct client_rules *rules = &reception->sync->setup.rules;
    reception->status = head->status;
    reception->sync->ops->take_head(reception->sync, reception->request, head);
    /* A client that goes by the declared length refuses even no data. */
    if (head->status == 200 && rules->checks_length && rules->most_file_bytes > 0 &&
        head->length > rules->most_file_bytes &&
        !feed_client(reception, (struct span){0}, &reception->reason))
        reception->is_stopped = true;
    else if (head->status == 200 && coding.len > 0)
        reception->is_stopped = !start_decoder(reception, coding_named(coding), &reception->reason);
}

bool reception_body(struct reception *reception, struct span sent)
{
    enum { LONGEST_ERROR_PAGE = 1 << 16 };
    struct error *reason = &reception->reason;
    /* DER never starts as gzip does. */
    if (reception->request->may_be_gzip_file && reception->status == 200 &&
        reception->sent_bytes == 0 && !reception->is_stopped && reception->gunzip == NULL &&
        reception->unzstd == NULL && span_starts_with(sent, SPAN("\x1f")))
        reception->is_stopped = !start_decoder(reception, CODING_GZIP, reason);
    reception->sent_bytes += sent.len;
    if (reception->is_stopped)
        return false;
    bool ok = false;
    /* Reading an error page to its end keeps the connection usable. */
    if (reception->status != 200)
        ok = reception->sent_bytes <= LONGEST_ERROR_PAGE || fail(reason, "an endless error page");
    else if (reception->awaits_dcz_header)
        ok = feed_dcz_header(reception, sent, reason);
    else if (reception->gunzip != NULL)
        ok = gunzip_feed(reception->gunzip, sent, reason);
    else if (reception->unzstd != NULL)
        ok = unzstd_feed(reception->unzstd, sent, reason);
    else
        ok = feed_client(reception, sent, reason);
    reception->is_stopped = !ok;
    return ok;
}

void reception_end(struct reception *reception, const char *failure, struct ledger *ledger)
{
    struct request *request = reception->request;
    if (reception->is_stopped ||
        (failure == NULL && !finish_decoder(reception, &reception->reason)))
        failure = reception->reason.message;
    gunzip_free(reception->gunzip);
    unzstd_free(reception->unzstd);
    buf_free(&reception->dcz_header);
    buf_free(&reception->dictionary);
    ledger_charge_body(ledger, reception->sent_bytes, reception->decoded_bytes,
                       request->object_bytes);
    ledger->requests++;
    enum response_kind kind = reception->status == 200 ? request->kind : RESPONSE_OTHER;
    if (reception->status == 304)
        kind = RESPONSE_UNMODIFIED;
    ledger->responses[kind].count++;
    ledger->responses[kind].body_bytes += reception->sent_bytes;
    ledger->not_found += reception->status == 404;
    const bool has_tls = strncmp(request->url, "http:", 5) != 0;
    const uint64_t waits =
        (has_tls ? HANDSHAKE_ROUND_TRIPS : 1) + (uint64_t)request->prerequisite.depth + 1;
    ledger->round_trips = MAX_OF(ledger->round_trips, waits);
    http_sync_end(reception->sync, request, failure);
}
