#include "corpus/format/payload_text.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"

/* None of the three fields can hold a comma, so quotes only have to come off. */
static struct span take_field(struct span *line)
{
    struct span field = text_trim(span_take_until(line, ','));
    if (field.len >= 2 && field.data[0] == '"' && field.data[field.len - 1] == '"')
        field = span_of(field.data + 1, field.len - 2);
    return field;
}

static bool read_payload(struct span line, struct ccr_prefix *prefix)
{
    struct span as = take_field(&line);
    struct span length = take_field(&line);
    char address[INET6_ADDRSTRLEN];
    uint64_t numbers[3];
    if (as.len > 2 && text_equal_fold(span_of(as.data, 2), SPAN("AS")))
        span_take(&as, 2);
    if (!text_copy(address, sizeof address, span_take_until(&length, '/')) ||
        !text_to_uint(as, &numbers[0]) || !text_to_uint(length, &numbers[1]) ||
        !text_to_uint(take_field(&line), &numbers[2]))
        return false;
    *prefix = (struct ccr_prefix){.origin_as = (uint32_t)numbers[0],
                                  .is_ipv6 = strchr(address, ':') != NULL,
                                  .length = (uint8_t)numbers[1],
                                  .max_length = (uint8_t)numbers[2]};
    return numbers[0] <= UINT32_MAX && numbers[1] <= numbers[2] &&
           numbers[2] <= (prefix->is_ipv6 ? 128 : 32) &&
           inet_pton(prefix->is_ipv6 ? AF_INET6 : AF_INET, address, prefix->address) == 1;
}

bool payloads_read_csv(struct span csv, struct ccr_prefixes *prefixes, struct error *err)
{
    csv = text_skip_bom(csv);
    for (size_t number = 1; csv.len > 0; number++) {
        const struct span line = text_trim(span_take_until(&csv, '\n'));
        struct ccr_prefix prefix;
        const bool is_heading = number == 1 && line.len > 0 &&
                                memchr(line.data, '/', line.len) == NULL &&
                                memchr(line.data, ',', line.len) != NULL;
        if (line.len == 0 || is_heading)
            continue;
        if (!read_payload(line, &prefix))
            return fail(err, "line %zu does not start like AS64496,192.0.2.0/24,24", number);
        ARRAY_PUSH(prefixes, prefix);
    }
    return true;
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
