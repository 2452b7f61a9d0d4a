#include "corpus/format/payload_text.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/csv_rows.h"
#include "base/text.h"

static bool read_payload(const struct csv_row *row, struct ccr_prefix *prefix)
{
    struct span as = csv_row_field(row, 0);
    struct span length = csv_row_field(row, 1);
    char address[INET6_ADDRSTRLEN];
    uint64_t numbers[3];
    if (as.len > 2 && text_equal_fold(span_of(as.data, 2), SPAN("AS")))
        span_take(&as, 2);
    if (!text_copy(address, sizeof address, span_take_until(&length, '/')) ||
        !text_to_uint(as, &numbers[0]) || !text_to_uint(length, &numbers[1]) ||
        !text_to_uint(csv_row_field(row, 2), &numbers[2]))
        return false;
    *prefix = (struct ccr_prefix){.origin_as = (uint32_t)numbers[0],
                                  .is_ipv6 = strchr(address, ':') != NULL,
                                  .length = (uint8_t)numbers[1],
                                  .max_length = (uint8_t)numbers[2]};
    return numbers[0] <= UINT32_MAX && numbers[1] <= numbers[2] &&
           numbers[2] <= (prefix->is_ipv6 ? 128 : 32) &&
           inet_pton(prefix->is_ipv6 ? AF_INET6 : AF_INET, address, prefix->address) == 1;
}

/* A heading has several fields, and no prefix. */
static bool is_heading(const struct csv_row *row)
{
    for (size_t i = 0; i < row->count; i++) {
        if (memchr(row->fields[i].data, '/', row->fields[i].len) != NULL)
            return false;
    }
    return row->count > 1;
}

static bool take_payload(void *context, const struct csv_row *row, struct error *err)
{
    struct ccr_prefixes *prefixes = context;
    struct ccr_prefix prefix;
    if (row->is_first && is_heading(row))
        return true;
    if (!read_payload(row, &prefix))
        return fail(err, "line %zu does not start like AS64496,192.0.2.0/24,24", row->line);
    ARRAY_PUSH(prefixes, prefix);
    return true;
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
