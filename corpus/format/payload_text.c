#include "corpus/format/payload_text.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/csv_rows.h"
#include "base/text.h"

/* A heading has several fields, and no prefix. */
static bool is_heading(const struct csv_row *row)
{
    for (size_t i = 0; i < row->count; i++) {
        if (memchr(row->fields[i].data, '/', row->fields[i].len) != NULL)
            return false;
    }
    return row->count > 1;
}

static bool read_origin(struct span text, struct ccr_prefix *prefix)
{
    uint64_t number = 0;
    if (text.len > 2 && text_equal_fold(span_of(text.data, 2), SPAN("AS")))
        span_take(&text, 2);
    if (!text_to_uint(text, &number) || number > UINT32_MAX)
        return false;
    prefix->origin_as = (uint32_t)number;
    return true;
}

static bool read_length(struct span text, const struct ccr_prefix *prefix, uint8_t *length)
{
    uint64_t bits = 0;
    if (!text_to_uint(text, &bits) || bits < prefix->length || bits > (prefix->is_ipv6 ? 128 : 32))
        return false;
    *length = (uint8_t)bits;
    return true;
}

static bool read_prefix(struct span text, struct ccr_prefix *prefix)
{
    char address[INET6_ADDRSTRLEN];
    if (!text_copy(address, sizeof address, span_take_until(&text, '/')))
        return false;
    prefix->is_ipv6 = strchr(address, ':') != NULL;
    if (inet_pton(prefix->is_ipv6 ? AF_INET6 : AF_INET, address, prefix->address) != 1)
        return false;
    return read_length(text, prefix, &prefix->length);
}

static bool refuse_field(struct span field, const char *wanted, struct error *err)
{
    enum { MOST_SHOWN_BYTES = 60 };
    SCOPED(buf_free) struct buf shown = {0};
    text_add_printable(&shown, span_take(&field, MOST_SHOWN_BYTES));
    return fail(err, "'%s' in place of %s", buf_text(&shown), wanted);
}

bool payloads_add(struct ccr_prefixes *prefixes, const struct span fields[PAYLOAD_FIELDS],
                  struct error *err)
{
    struct ccr_prefix prefix = {0};
    if (!read_origin(fields[0], &prefix))
        return refuse_field(fields[0], "an AS number", err);
    if (!read_prefix(fields[1], &prefix))
        return refuse_field(fields[1], "a prefix", err);
    if (!read_length(fields[2], &prefix, &prefix.max_length))
        return refuse_field(fields[2], "a maximum length that fits the prefix", err);
    ARRAY_PUSH(prefixes, prefix);
    return true;
}

static bool take_payload(void *prefixes, const struct csv_row *row, struct error *err)
{
    struct error fault;
    if (row->is_first && is_heading(row))
        return true;
    if (row->count < PAYLOAD_FIELDS)
        return fail(err,
                    "line %zu does not have three fields with commas between them, as in "
                    "AS64496,192.0.2.0/24,24",
                    row->line);
    return payloads_add(prefixes, row->fields, &fault) ||
           fail(err, "line %zu has %s; lines start like AS64496,192.0.2.0/24,24", row->line,
                fault.message);
}

bool payloads_read_csv(struct span csv, struct ccr_prefixes *prefixes, struct error *err)
{
    return csv_rows_read(csv, take_payload, prefixes, err);
}

struct payload_text payload_describe(const struct ccr_prefix *prefix)
{
    struct payload_text described;
    char address[INET6_ADDRSTRLEN] = "";
    inet_ntop(prefix->is_ipv6 ? AF_INET6 : AF_INET, prefix->address, address, sizeof address);
    (void)snprintf(described.text, sizeof described.text, "AS%" PRIu32 " %s/%u, up to /%u",
                   prefix->origin_as, address, prefix->length, prefix->max_length);
    return described;
}
