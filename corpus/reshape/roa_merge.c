#include "corpus/reshape/roa_merge.h"

#include "corpus/format/ccr.h"

enum { ADDRESS_BYTES = sizeof((struct ccr_prefix){0}.address), ADDRESS_BITS = 8 * ADDRESS_BYTES };

/* Addresses start at the highest bit in either family. An IPv4 range ends in 96 bits of ones. */
struct range {
    __uint128_t first;
    __uint128_t last;
};

/* Adds none if the content is malformed. */
static bool add_prefixes(const struct product *roa, struct ccr *payloads, struct error *err)
{
    const size_t count = payloads->prefixes.count;
    SCOPED(buf_free) struct buf content = {0};
    struct der_status status = {0};
    if (!product_read_content(roa, &content, err))
        return false;
    struct der fields = der_enter(&(struct der){buf_span(&content), &status}, DER_SEQUENCE);
    ccr_take_roa_set(&fields, payloads);
    if (status.malformed)
        payloads->prefixes.count = count;
    return true;
}

bool roa_read_origin(const struct product *roa, uint64_t *origin_as, struct error *err)
{
    SCOPED(ccr_free) struct ccr payloads = {0};
    if (!add_prefixes(roa, &payloads, err))
        return false;
    *origin_as = payloads.prefixes.count > 0 ? payloads.prefixes.items[0].origin_as : NO_ORIGIN;
    return true;
}

static struct range range_of(const struct ccr_prefix *prefix)
{
    __uint128_t first = 0;
    for (size_t i = 0; i < ADDRESS_BYTES; i++)
        first = first << 8 | prefix->address[i];
    const __uint128_t host_bits =
        prefix->length < ADDRESS_BITS ? ~(__uint128_t)0 >> prefix->length : 0;
    return (struct range){first & ~host_bits, first | host_bits};
}

static size_t trailing_zeros(__uint128_t bits)
{
    size_t count = 0;
    while (count < ADDRESS_BITS && (bits >> count & 1) == 0)
        count++;
    return count;
}

static void put_address(struct buf *out, __uint128_t address, size_t bits_left_out)
{
    uint8_t bytes[ADDRESS_BYTES];
    for (size_t i = 0; i < ADDRESS_BYTES; i++)
        bytes[i] = (uint8_t)(address >> 8 * (ADDRESS_BYTES - 1 - i));
    der_put_bits(out, bytes, ADDRESS_BITS - bits_left_out);
}

/* RFC 3779, section 2.2.3: as a prefix if it is one, and otherwise as its two ends. */
static void put_range(struct buf *out, struct range range)
{
    const __uint128_t host_bits = range.first ^ range.last;
    if ((host_bits & (host_bits + 1)) == 0 && (range.first & host_bits) == 0) {
        put_address(out, range.first, trailing_zeros(~host_bits));
        return;
    }
    const size_t ends = der_open(out, DER_SEQUENCE);
    put_address(out, range.first, trailing_zeros(range.first));
    put_address(out, range.last, trailing_zeros(~range.last));
    der_close(out, ends);
}

/* The value of a certificate's extension for sorted prefixes. Those that touch become one range. */
static void put_address_blocks(struct buf *out, const struct ccr_prefixes *prefixes)
{
    const struct ccr_prefix *at = prefixes->items;
    const struct ccr_prefix *end = at + prefixes->count;
    const size_t blocks = der_open(out, DER_SEQUENCE);
    while (at < end) {
        const bool is_ipv6 = at->is_ipv6;
        struct der_nest family = {0};
        der_nest_open(out, &family, DER_SEQUENCE);
        encode_family(out, is_ipv6 ? FAMILY_IPV6 : FAMILY_IPV4);
        der_nest_open(out, &family, DER_SEQUENCE);
        while (at < end && at->is_ipv6 == is_ipv6) {
            struct range joined = range_of(at++);
            for (; at < end && at->is_ipv6 == is_ipv6; at++) {
                const struct range next = range_of(at);
                if (next.first > joined.last && next.first - 1 > joined.last)
                    break;
                joined.last = MAX_OF(joined.last, next.last);
            }
            put_range(out, joined);
        }
        der_nest_close(out, &family);
    }
    der_close(out, blocks);
}

const struct product *roa_merge(struct issuance *issuance, const struct ca *ca,
                                struct file_set roas, const char *uri, struct issue_time when,
                                struct error *err)
{
    struct product like = *product_of(roas.items[0]);
    like.object.file.uri = uri;
    SCOPED(ccr_free) struct ccr payloads = {0};
    SCOPED(buf_free) struct buf content = {0};
    SCOPED(buf_free) struct buf addresses = {0};
    for (size_t i = 0; i < roas.count; i++) {
        like.expires_s = MIN_OF(like.expires_s, product_of(roas.items[i])->expires_s);
        if (!add_prefixes(product_of(roas.items[i]), &payloads, err))
            return NULL;
    }
    ccr_sort(&payloads);
    ccr_put_roa_sets(&content, &payloads);
    put_address_blocks(&addresses, &payloads.prefixes);
    return issue_listed_roa(issuance, ca, &like, when, buf_span(&content), buf_span(&addresses));
}
