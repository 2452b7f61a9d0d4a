#include "sim/tools/inspect/files.h"

#include <openssl/bn.h>

#include "base/fs.h"
#include "base/utc.h"
#include "corpus/crypto/suite.h"
#include "corpus/design/design.h"
#include "protocols/erik/message.h"

static void describe_manifest(struct description *description,
                              const struct parsed_manifest *manifest)
{
    BIGNUM *number =
        allocated(BN_bin2bn(manifest->facts.number.bytes, MANIFEST_NUMBER_BYTES, NULL));
    char *decimal = allocated(BN_bn2dec(number));
    description_add_text(description, "manifest_number", decimal);
    OPENSSL_free(decimal);
    BN_free(number);
    description_add_text(description, "this_update", utc_iso(manifest->facts.this_update_s).text);
    description_add_text(description, "next_update", utc_iso(manifest->facts.next_update_s).text);
    description_add_count(description, "listed_files", manifest->entries.count);
}

static bool describe_proposed(struct description *description, struct span bytes, struct error *err)
{
    SCOPED(parsed_manifest_free) struct parsed_manifest manifest = {0};
    const enum object_type type = design_sniff(bytes);
    description_add_text(description, "kind", object_type_name(type));
    description_add_text(description, "encoding", design_behind(bytes)->name);
    if (type != OBJECT_MANIFEST)
        return true;
    if (!design_parse_manifest(bytes, &manifest, err))
        return false;
    describe_manifest(description, &manifest);
    return true;
}

static bool describe_object(struct description *description, struct span bytes, struct error *err)
{
    if (!design_is_standard(design_behind(bytes)))
        return describe_proposed(description, bytes, err);
    SCOPED(parsed_manifest_free) struct parsed_manifest manifest = {0};
    const struct parsed_object *object = &manifest.object;
    if (!parse_object(bytes, &manifest.object, err))
        return false;
    if (object->type == OBJECT_MANIFEST && !parse_manifest(bytes, &manifest, err))
        return false;
    const struct suite *suite = suite_with_signature(object->signature_algorithm);
    description_add_text(description, "kind",
                         object->type == OBJECT_OTHER ? "signed object"
                                                      : object_type_name(object->type));
    description_add_text(description, "encoding", object->is_ber ? "BER" : "DER");
    description_add_oid(description, "content_type", object->content_type);
    description_add_text(description, "suite", suite != NULL ? suite->name : "");
    description_add_oid(description, "signature_algorithm", object->signature_algorithm);
    description_add_count(description, "signature_bytes", object->signature.len);
    if (object->type == OBJECT_CRL)
        description_add_count(description, "revocations", object->revocations);
    else
        description_add_count(description, "key_bytes", object->public_key.len);
    description_add_hex(description, "subject_key_id", object->subject_key_id);
    description_add_hex(description, "issuer_key_id", object->issuer_key_id);
    description_add_span(description, object->is_signed_objects_location ? "location" : "manifest",
                         object->location);
    description_add_text(description, "issued", utc_iso(object->time_s).text);
    description_add_text(description, "expires", utc_iso(object->expires_s).text);
    if (object->type == OBJECT_MANIFEST)
        describe_manifest(description, &manifest);
    return true;
}

static bool describe_erik_message(struct description *description, struct span bytes,
                                  enum erik_kind kind, struct error *err)
{
    static const char *const names[ERIK_KIND_COUNT][3] = {
        [ERIK_INDEX] = {"Erik index", "partitions", "partition_bytes"},
        [ERIK_PARTITION] = {"Erik partition", "manifests", "manifest_bytes"},
        [ERIK_SEGMENT_INDEX] = {"Erik segment index", "segments", NULL},
    };
    struct erik_message message = {0};
    const bool ok = erik_decode(bytes, kind, &message, err);
    uint64_t listed_bytes = 0;
    for (size_t i = 0; i < message.entries.count; i++)
        listed_bytes += MIN_OF(message.entries.items[i].size, (uint64_t)UINT32_MAX);
    description_add_text(description, "kind", names[kind][0]);
    description_add_span(description, "scope", message.fqdn);
    description_add_text(description, "time", utc_iso(message.time_s).text);
    description_add_count(description, names[kind][1], message.entries.count);
    if (names[kind][2] != NULL)
        description_add_count(description, names[kind][2], listed_bytes);
    ARRAY_FREE(&message.entries);
    return ok;
}

/* A file of DER elements, which is summed up as it streams by: a buffer can be gigabytes. */
struct elements {
    struct buf unread;
    size_t unfinished_bytes; /* how much was unread after the last split */
    struct buf first;
    struct digester digester;
    uint64_t bytes;
    uint64_t count;
    uint64_t erik_messages;
    uint64_t counts_by_type[OBJECT_TYPE_COUNT];
    uint64_t bytes_by_type[OBJECT_TYPE_COUNT];
};

#define NOT_RECOGNISED "not an RPKI object, an RRDP or Erik file, a CCR, or a cache"

static bool starts_object(struct span bytes)
{
    return bytes.len > 0 &&
           (bytes.data[0] == DER_SEQUENCE || !design_is_standard(design_behind(bytes)));
}

static bool split_elements(struct elements *elements, struct error *err)
{
    struct span rest = span_of(buf_text(&elements->unread), elements->unread.len);
    enum der_extent extent = DER_WHOLE;
    size_t len = 0;
    while (starts_object(rest) && (extent = design_measure(rest, &len)) == DER_WHOLE &&
           len <= OBJECT_MAX_BYTES) {
        const struct span element = span_take(&rest, len);
        if (elements->count++ == 0)
            buf_add(&elements->first, element);
        if (erik_sniff(element) != ERIK_KIND_COUNT) {
            elements->erik_messages++;
        } else {
            elements->counts_by_type[design_sniff(element)]++;
            elements->bytes_by_type[design_sniff(element)] += len;
        }
    }
    if (extent == DER_TOO_DEEP)
        return fail(err, DER_TOO_DEEP_MESSAGE);
    if (extent == DER_BROKEN || (rest.len > 0 && !starts_object(rest)))
        return fail(err, NOT_RECOGNISED);
    if (rest.len > OBJECT_MAX_BYTES)
        return fail(err, "larger than the limit of %d MiB for one object", OBJECT_MAX_BYTES >> 20);
    elements->unfinished_bytes = rest.len;
    buf_drop_front(&elements->unread, elements->unread.len - rest.len);
    return true;
}

static bool take_elements(void *context, struct span chunk, struct error *err)
{
    struct elements *elements = context;
    digester_add(&elements->digester, chunk);
    elements->bytes += chunk.len;
    buf_add(&elements->unread, chunk);
    /* BER is measured from its start, so trying after every chunk would take quadratic time. */
    if (elements->unread.len <= MIN_OF(2 * elements->unfinished_bytes, (size_t)OBJECT_MAX_BYTES))
        return true;
    return split_elements(elements, err);
}

static bool describe_elements(struct description *description, const struct elements *elements,
                              struct error *err)
{
    if (elements->bytes == 0)
        return fail(err, "the file is empty");
    if (elements->unread.len > 0)
        return fail(err, "cut short, or " NOT_RECOGNISED);
    if (elements->count > 1) {
        description_add_text(description, "kind", "Erik buffer");
        description_add_count(description, "objects", elements->count - elements->erik_messages);
        description_add_count(description, "erik_messages", elements->erik_messages);
        description_add_counts_by_type(description, elements->counts_by_type,
                                       elements->bytes_by_type);
        return true;
    }
    const struct span bytes = buf_span(&elements->first);
    const enum erik_kind kind = erik_sniff(bytes);
    return kind != ERIK_KIND_COUNT ? describe_erik_message(description, bytes, kind, err)
                                   : describe_object(description, bytes, err);
}

bool describe_der_file(struct description *description, const char *path, struct error *err)
{
    struct elements elements = {0};
    digester_start(&elements.digester);
    const bool ok =
        fs_read_plain(path, (struct sink){take_elements, &elements}, err) &&
        ((split_elements(&elements, err) && describe_elements(description, &elements, err)) ||
         fail_in(err, "%s", path));
    const struct digest hash = digester_finish(&elements.digester);
    description_add_count(description, "bytes", elements.bytes);
    description_add_hex(description, "sha256", digest_span(&hash));
    buf_free(&elements.unread);
    buf_free(&elements.first);
    return ok;
}
