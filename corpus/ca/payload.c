#include "corpus/ca/payload.h"

#include <inttypes.h>

/* Fitted, so that the tails end at the largest ROA, certificate and ASPA that were measured. */
enum { MOST_ROA_FOLLOWERS = 9630, MOST_CERTIFICATE_FOLLOWERS = 14440, MOST_PROVIDERS = 240 };
/* Fitted: a share of PROVIDER_TAIL / N of ASPAs lists more than N providers. */
#define PROVIDER_TAIL 1.0

/* At least N with a chance of `tail` / N. It needs no library function, whose rounding may vary. */
static uint16_t draw_tail(struct rng *rng, double tail, uint16_t most)
{
    const double count = tail / (1 - rng_fraction(rng));
    return count < most ? (uint16_t)count : most;
}

static struct prefix prefix_of(uint64_t bits, uint8_t length)
{
    return (struct prefix){.leading_bits = bits & ~(UINT64_MAX >> length), .length = length};
}

struct resources payload_resources(struct rng *rng, const struct layout *layout, bool has_children,
                                   uint32_t roas)
{
    struct resources resources = {.addresses = {HOLDS_LISTED, HOLDS_LISTED},
                                  .as_numbers = HOLDS_LISTED,
                                  .last_as = UINT32_MAX};
    if (has_children)
        return resources;
    uint8_t length = 20;
    for (uint32_t room = 4; room < roas && length > 8; room *= 2)
        length--;
    const uint64_t first_octet = 1 + rng_below(rng, 222);
    resources.prefixes[FAMILY_IPV4] = prefix_of(first_octet << 56 | rng_next(rng) >> 8, length);
    resources.prefixes[FAMILY_IPV6] = prefix_of(UINT64_C(0x2a) << 56 | rng_next(rng) >> 12, 32);
    resources.first_as = (uint32_t)(1 + rng_below(rng, 400000));
    resources.last_as = resources.first_as + roas / 16;
    struct rng aside = rng_for(rng->state, "holdings", 0, 0);
    resources.prefixes[FAMILY_IPV6].followers =
        draw_tail(&aside, layout_of(layout)->certificate_tail, MOST_CERTIFICATE_FOLLOWERS);
    return resources;
}

static uint8_t route_length(enum family family)
{
    return family == FAMILY_IPV4 ? 24 : 48;
}

static uint64_t routes_in_block(const struct ca *ca, enum family family)
{
    return UINT64_C(1) << (route_length(family) - ca->resources.prefixes[family].length);
}

/* Makes a ROA list a run of routes. IPv6 takes those that the CA's IPv4 block has no room for. */
static void lengthen_roa(struct roa *roa, struct rng *rng, const struct ca *ca, uint16_t followers)
{
    _Static_assert(MOST_ROA_FOLLOWERS * PREFIX_MOST_STRIDE < 1 << 16, "a /32 must hold the run");
    const uint64_t reach = (uint64_t)followers * PREFIX_MOST_STRIDE;
    if (reach >= routes_in_block(ca, roa->family))
        roa->family = FAMILY_IPV6;
    const uint64_t first = rng_below(rng, routes_in_block(ca, roa->family) - reach);
    roa->max_length = route_length(roa->family);
    roa->prefix = (struct prefix){ca->resources.prefixes[roa->family].leading_bits |
                                      first << (64 - roa->max_length),
                                  roa->max_length, followers};
}

/* Five digits, as most AS numbers have. */
static uint32_t short_as(const struct ca *ca)
{
    return 10000 + ca->resources.first_as % 50000;
}

static struct rng draw_id(const struct ca *ca, const char *purpose, uint32_t number,
                          struct key_id *id)
{
    struct rng rng = rng_for(ca->seed, purpose, ca->content_index, number);
    rng_fill(&rng, id->bytes, KEY_ID_BYTES);
    return rng;
}

/* Mostly IPv4 and mostly /24 or /48, as routes are. The mix moves a ROA by three bytes at most. */
struct roa payload_roa(const struct ca *ca, uint32_t number, uint32_t version)
{
    const struct layout *layout = layout_of(ca->layout);
    struct key_id name;
    struct rng rng = draw_id(ca, "roa", number, &name);
    struct roa roa = {.family = rng_below(&rng, 5) == 0 ? FAMILY_IPV6 : FAMILY_IPV4};
    const struct prefix block = ca->resources.prefixes[roa.family];
    roa.max_length = route_length(roa.family);
    const uint8_t length =
        (uint8_t)(roa.max_length - (rng_below(&rng, 3) ? 0 : rng_below(&rng, 5)));
    roa.prefix = prefix_of(block.leading_bits | rng_next(&rng) >> block.length, length);
    if (rng_below(&rng, 2) == 0)
        roa.max_length = length;
    const uint64_t as_count = (uint64_t)ca->resources.last_as - ca->resources.first_as + 1;
    roa.origin_as = ca->resources.first_as + (uint32_t)rng_below(&rng, as_count) + version;
    /* Prefixes may repeat, so it is the AS that keeps such names apart. */
    if (layout->payload_naming == NAMING_PAYLOAD)
        roa.origin_as = short_as(ca) + number + version;
    const uint16_t followers = draw_tail(&rng, layout->roa_tail, MOST_ROA_FOLLOWERS);
    if (followers > 0)
        lengthen_roa(&roa, &rng, ca, followers);
    return roa;
}

struct aspa payload_aspa(const struct ca *ca)
{
    struct key_id name;
    struct rng rng = draw_id(ca, "aspa", 0, &name);
    return (struct aspa){MAX_OF(ca->resources.first_as, 1U),
                         (uint16_t)(1 + draw_tail(&rng, PROVIDER_TAIL, MOST_PROVIDERS - 1))};
}

static void add_random_name(struct buf *out, const struct ca *ca, const char *purpose,
                            uint32_t number)
{
    struct key_id name;
    draw_id(ca, purpose, number, &name);
    layout_add_name(out, layout_of(ca->layout)->payload_naming, &name);
}

void payload_add_roa_name(struct buf *out, const struct ca *ca, uint32_t number)
{
    if (layout_of(ca->layout)->payload_naming == NAMING_PAYLOAD) {
        const struct roa first = payload_roa(ca, number, 0);
        layout_add_roa_name(out, &first);
    } else {
        add_random_name(out, ca, "roa", number);
    }
    buf_add_text(out, ".roa");
}

void payload_add_aspa_name(struct buf *out, const struct ca *ca)
{
    if (layout_of(ca->layout)->payload_naming == NAMING_PAYLOAD)
        buf_printf(out, "AS%" PRIu32, payload_aspa(ca).customer_as);
    else
        add_random_name(out, ca, "aspa", 0);
    buf_add_text(out, ".asa");
}
