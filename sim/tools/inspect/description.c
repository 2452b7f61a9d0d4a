#include "sim/tools/inspect/description.h"

#include <openssl/objects.h>

#include "base/der.h"
#include "base/encoding.h"

static void add_fact(struct description *description, const char *name, enum quantity quantity,
                     struct value value)
{
    const size_t at = description->sheet.column_count;
    if (at == DESCRIPTION_MAX_FACTS)
        return;
    description->columns[at] = (struct column){
        .name = name, .role = COLUMN_HEADLINE, .kind = value.kind, .quantity = quantity};
    description->values[at] = value;
    description->sheet.column_count++;
}

void description_add_count(struct description *description, const char *name, uint64_t count)
{
    add_fact(description, name, QUANTITY_COUNT, value_integer(count));
}

void description_add_span(struct description *description, const char *name, struct span text)
{
    const char *copy = arena_text(&description->sheet.arena, text);
    if (text.len > 0)
        add_fact(description, name, QUANTITY_COUNT, value_text(copy));
}

void description_add_text(struct description *description, const char *name, const char *text)
{
    description_add_span(description, name, span_of_text(text));
}

void description_add_hex(struct description *description, const char *name, struct span bytes)
{
    SCOPED(buf_free) struct buf hex = {0};
    hex_encode(&hex, bytes);
    description_add_span(description, name, buf_span(&hex));
}

void description_add_oid(struct description *description, const char *name, struct span content)
{
    SCOPED(buf_free) struct buf der = {0};
    der_put(&der, DER_OID, content);
    const unsigned char *at = der.data;
    ASN1_OBJECT *oid = d2i_ASN1_OBJECT(NULL, &at, (long)der.len);
    char dotted[128];
    if (oid != NULL && OBJ_obj2txt(dotted, sizeof dotted, oid, 1) > 0)
        description_add_text(description, name, dotted);
    ASN1_OBJECT_free(oid);
}

void description_add_counts_by_type(struct description *description,
                                    const uint64_t counts[OBJECT_TYPE_COUNT],
                                    const uint64_t bytes[OBJECT_TYPE_COUNT])
{
    static const char *const names[OBJECT_TYPE_COUNT][2] = {{"roas", "roa_bytes"},
                                                            {"manifests", "manifest_bytes"},
                                                            {"crls", "crl_bytes"},
                                                            {"certificates", "certificate_bytes"},
                                                            {"others", "other_bytes"}};
    for (size_t type = 0; type < OBJECT_TYPE_COUNT; type++) {
        description_add_count(description, names[type][0], counts[type]);
        description_add_count(description, names[type][1], bytes[type]);
    }
}
