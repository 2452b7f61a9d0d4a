#include "corpus/ca/layout.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/encoding.h"
#include "corpus/catalogue/uri.h"

static const char lower_digits[] = "0123456789abcdef";
static const char upper_digits[] = "0123456789ABCDEF";

const struct layout *layout_of(const struct layout *layout)
{
    static const struct layout plain = {.key_naming = NAMING_BASE64,
                                        .payload_naming = NAMING_BASE64,
                                        .serial_bytes = SERIAL_BYTES,
                                        .revokes_manifests = true};
    return layout != NULL ? layout : &plain;
}

static void add_upper_hex(struct buf *out, struct span bytes)
{
    for (size_t i = 0; i < bytes.len; i++) {
        buf_add_byte(out, (uint8_t)upper_digits[bytes.data[i] >> 4]);
        buf_add_byte(out, (uint8_t)upper_digits[bytes.data[i] & 15]);
    }
}

void layout_add_name(struct buf *out, enum naming naming, const struct key_id *id)
{
    enum { SHORT_ID_BYTES = 16 };
    const struct span bytes =
        span_of(id->bytes, naming == NAMING_SHORT_HEX ? SHORT_ID_BYTES : KEY_ID_BYTES);
    if (naming == NAMING_BASE64)
        base64url_encode(out, bytes);
    else if (naming == NAMING_UUID)
        uuid_encode(out, bytes);
    else
        add_upper_hex(out, bytes);
}

/* Krill's form: "192.0.2.0/24-24 => 64496", in hex. */
void layout_add_roa_name(struct buf *out, const struct roa *roa)
{
    const uint64_t bits = roa->prefix.leading_bits;
    char address[24];
    char text[64];
    if (roa->family == FAMILY_IPV4)
        (void)snprintf(address, sizeof address, "%u.%u.%u.0", (uint8_t)(bits >> 56),
                       (uint8_t)(bits >> 48), (uint8_t)(bits >> 40));
    else
        (void)snprintf(address, sizeof address, "%x:%x:%x::", (uint16_t)(bits >> 48),
                       (uint16_t)(bits >> 32), (uint16_t)(bits >> 16));
    (void)snprintf(text, sizeof text, "%s/%u-%u => %" PRIu32, address, roa->prefix.length,
                   roa->max_length, roa->origin_as);
    hex_encode(out, span_of_text(text));
}

void layout_add_folder(struct buf *out, const char *pattern, const struct folder_parts *parts,
                       struct rng rng)
{
    if (*pattern != '^' || parts->parent_uri == NULL)
        buf_printf(out, RSYNC_SCHEME "%s/", parts->host);
    for (; *pattern != '\0'; pattern++) {
        if (*pattern == '^')
            buf_add_text(out, parts->parent_uri != NULL ? parts->parent_uri : "repo/");
        else if (*pattern == '*')
            buf_add_text(out, parts->name);
        else if (*pattern == '@')
            layout_add_name(out, NAMING_UUID, parts->key_id);
        else if (*pattern == '#')
            buf_add_byte(out, (uint8_t)lower_digits[rng_below(&rng, 16)]);
        else if (*pattern == '%')
            buf_add_byte(out, (uint8_t)upper_digits[rng_below(&rng, 16)]);
        else
            buf_add_byte(out, (uint8_t)*pattern);
    }
}
