#include "corpus/real/lineage.h"

#include "base/rng.h"
#include "base/utc.h"
#include "corpus/catalogue/uri.h"
#include "corpus/format/parse.h"

/* An algorithm that is not built in has the sizes of the first object that shows it. */
static const struct suite *suite_seen(struct lineage *lineage, struct span oid,
                                      const struct parsed_object *parsed)
{
    const struct suite *suite = suite_with_signature(oid);
    if (suite == NULL)
        suite = suite_with_key(oid);
    if (suite == NULL)
        suite = map_get(&lineage->unknown_suites, oid);
    if (suite != NULL)
        return suite;
    struct arena *arena = &lineage->corpus->arena;
    const struct suite unknown = {
        .name = "unknown",
        .key_bytes = (uint32_t)parsed->public_key.len,
        .signature_bytes = (uint32_t)parsed->signature.len,
        .content_digest = CONTENT_SHA512,
        .identifiers = IDENTIFIERS_NOT_STANDARD,
        .signature_oid = {arena_copy(arena, oid.data, oid.len, 1), oid.len}};
    suite = arena_copy(arena, &unknown, 1, sizeof unknown);
    /* A CRL shows no key, so it must not speak for the algorithm. */
    if (parsed->type != OBJECT_CRL)
        map_put(&lineage->unknown_suites, unknown.signature_oid, suite);
    return suite;
}

static struct key key_with_id(const struct lineage *lineage, struct span id,
                              const struct suite *suite)
{
    struct key key = {.suite = suite,
                      .seed = rng_for(lineage->corpus->seed, "real key", rng_entity(id), 0).state};
    memcpy(key.id.bytes, id.data, KEY_ID_BYTES);
    return key;
}

static struct ca *find_or_add_ca(struct lineage *lineage, struct span id, const struct suite *suite)
{
    struct ca *ca = map_get(&lineage->by_key_id, id);
    if (ca != NULL && ca->authority.key.suite->key_bytes == 0)
        ca->authority.key.suite = suite;
    if (ca != NULL)
        return ca;
    const uint32_t index = (uint32_t)lineage->cas.count;
    const struct ca fresh = {.authority.key = key_with_id(lineage, id, suite),
                             .seed = lineage->corpus->seed,
                             .name = "",
                             .index = index,
                             .parent = NO_CA,
                             .twin = NO_CA,
                             .content_index = index,
                             .ee_suite = suite_find(SUITE_RSA),
                             .serial_bytes = SERIAL_BYTES,
                             .is_real = true};
    const struct placed_ca placed = {.parent = NO_CA, .identity = rng_entity(id)};
    ca = arena_copy(&lineage->corpus->arena, &fresh, 1, sizeof fresh);
    ARRAY_PUSH(&lineage->cas, ca);
    ARRAY_PUSH(&lineage->placed, placed);
    map_put(&lineage->by_key_id, key_id_span(&ca->authority.key.id), ca);
    return ca;
}

static void note_manifest_name(struct lineage *lineage, struct ca *ca, struct span uri)
{
    struct arena *arena = &lineage->corpus->arena;
    if (ca->manifest_names != NULL && span_equal(span_of_text(ca->manifest_names->uri), uri))
        return;
    const struct manifest_name name = {ca->manifest_names, lineage->time_s, arena_text(arena, uri)};
    ca->manifest_names = arena_copy(arena, &name, 1, sizeof name);
}

static void learn_from_certificate(struct lineage *lineage, struct product *product,
                                   const struct parsed_object *parsed)
{
    /* A router's or a lone EE certificate has no manifest, and is no CA. */
    if (parsed->location.len == 0 || parsed->is_signed_objects_location)
        return;
    struct ca *subject = find_or_add_ca(lineage, parsed->subject_key_id,
                                        suite_seen(lineage, parsed->key_algorithm, parsed));
    product->subject = subject;
    note_manifest_name(lineage, subject, parsed->location);
    if (subject == product->ca || subject->parent != NO_CA)
        return;
    subject->parent = lineage->placed.items[subject->index].parent = product->ca->index;
    subject->authority.certificate_uri = product->object.file.uri;
    if (parsed->notification.len > 0)
        subject->authority.notification_url =
            arena_text(&lineage->corpus->arena, parsed->notification);
}

bool lineage_is_shuffled(const struct parsed_manifest *manifest)
{
    /* In a random order, every other name sorts before the one that it follows. */
    enum { ENTRIES_PER_STRAY = 8 };
    const struct manifest_entry *entries = manifest->entries.items;
    size_t descents = 0;
    for (size_t i = 1; i < manifest->entries.count; i++) {
        const struct span before = entries[i - 1].name;
        const struct span name = entries[i].name;
        descents += memcmp(before.data, name.data, MIN_OF(before.len, name.len)) > 0;
    }
    return descents * ENTRIES_PER_STRAY > manifest->entries.count;
}

/* A CA is named after its manifest. */
static void learn_from_manifest(struct lineage *lineage, struct ca *ca,
                                const struct product *product, const struct parsed_manifest *parsed)
{
    const char *uri = product->object.file.uri;
    if (product->object.manifest == NULL)
        return;
    ca->shuffles_manifests |= lineage_is_shuffled(parsed);
    if (ca->authority.manifest_uri != NULL)
        return;
    ca->authority.manifest_uri = uri;
    ca->authority.folder_uri = arena_text(&lineage->corpus->arena, uri_folder(uri));
    ca->name =
        arena_text(&lineage->corpus->arena, span_of(uri_name(uri), strcspn(uri_name(uri), ".")));
    ca->ee_suite = product->key.suite;
    ca->manifest_life_s =
        MAX_OF(parsed->facts.next_update_s - parsed->facts.this_update_s, 2 * (int64_t)HOUR_S);
    ca->serial_bytes = (uint8_t)MIN_OF(
        MAX_OF(parsed->object.serial.len, (size_t)LEAST_SERIAL_BYTES), (size_t)SERIAL_BYTES);
    lineage->placed.items[ca->index].identity = rng_entity(uri_folder(uri));
    for (size_t i = 0; i < parsed->entries.count && ca->authority.crl_uri == NULL; i++) {
        const struct span name = parsed->entries.items[i].name;
        if (name.len > 4 && span_equal(span_of(name.data + name.len - 4, 4), SPAN(".crl")))
            ca->authority.crl_uri = arena_printf(&lineage->corpus->arena, "%.*s%.*s",
                                                 SPAN_ARGS(uri_folder(uri)), SPAN_ARGS(name));
    }
}

enum product_kind lineage_kind_of(enum object_type type)
{
    static const enum product_kind kinds[OBJECT_TYPE_COUNT] = {[OBJECT_ROA] = PRODUCT_SIGNED,
                                                               [OBJECT_MANIFEST] = PRODUCT_MANIFEST,
                                                               [OBJECT_CRL] = PRODUCT_CRL,
                                                               [OBJECT_CERTIFICATE] =
                                                                   PRODUCT_CERTIFICATE,
                                                               [OBJECT_OTHER] = PRODUCT_SIGNED};
    return kinds[type];
}

/* Leaves the product as unparsed if it does not say which keys it involves. */
static void classify(struct lineage *lineage, struct product *product, struct span bytes,
                     struct parsed_manifest *manifest)
{
    const struct parsed_object *parsed = &manifest->object;
    struct error ignored;
    const bool is_parsed = sniff_object_type(bytes) == OBJECT_MANIFEST
                               ? parse_manifest(bytes, manifest, &ignored)
                               : parse_object(bytes, &manifest->object, &ignored);
    if (!is_parsed)
        return;
    const struct span issuer_id =
        parsed->issuer_key_id.len > 0 ? parsed->issuer_key_id : parsed->subject_key_id;
    if (issuer_id.len != KEY_ID_BYTES ||
        (parsed->type != OBJECT_CRL && parsed->subject_key_id.len != KEY_ID_BYTES))
        return;
    struct ca *ca = find_or_add_ca(lineage, issuer_id,
                                   suite_seen(lineage, parsed->signature_algorithm, parsed));
    product->ca = ca;
    product->kind = lineage_kind_of(parsed->type);
    product->expires_s = parsed->expires_s;
    lineage->placed.items[ca->index].has_roas |= parsed->type == OBJECT_ROA;
    if (parsed->type == OBJECT_CRL)
        return;
    product->key = key_with_id(lineage, parsed->subject_key_id,
                               suite_seen(lineage, parsed->key_algorithm, parsed));
    if (parsed->type == OBJECT_CERTIFICATE)
        learn_from_certificate(lineage, product, parsed);
    else if (parsed->type == OBJECT_MANIFEST)
        learn_from_manifest(lineage, ca, product, manifest);
}

static void add_entry(struct lineage *lineage, const struct object *object, struct span bytes,
                      struct parsed_manifest *parsed)
{
    struct lineage_entry *entry = arena_alloc(&lineage->arena, 1, sizeof *entry);
    struct product *product = &entry->product;
    *product = (struct product){
        .object = *object, .original = object, .kind = PRODUCT_UNPARSED, .keeps_key_id = true};
    product->object.render = product_render_original;
    classify(lineage, product, bytes, parsed);
    if (product->kind != PRODUCT_MANIFEST)
        product->object.manifest = NULL;
    ARRAY_PUSH(&lineage->entries, entry);
    map_put(&lineage->by_object, span_of(&product->original, sizeof product->original), entry);
    map_put(&lineage->by_hash, digest_span(&object->file.hash), entry);
}

/* A CA that has had manifests under several names goes on under the one that was named last. */
static bool settle_manifests(struct lineage *lineage, struct error *err)
{
    SCOPED(buf_free) struct buf bytes = {0};
    SCOPED(parsed_manifest_free) struct parsed_manifest parsed = {0};
    for (size_t i = 0; i < lineage->entries.count; i++) {
        const struct product *product = &lineage->entries.items[i]->product;
        if (product->object.manifest == NULL)
            continue;
        struct ca *ca = lineage->cas.items[product->ca->index];
        const char *uri = product->object.file.uri;
        if (ca->manifest_names == NULL || strcmp(uri, ca->authority.manifest_uri) == 0 ||
            strcmp(uri, ca->manifest_names->uri) != 0)
            continue;
        buf_clear(&bytes);
        if (!object_read(&product->original->file, &bytes, err) ||
            !parse_manifest(buf_span(&bytes), &parsed, err))
            return false;
        ca->authority.manifest_uri = ca->authority.crl_uri = NULL;
        learn_from_manifest(lineage, ca, product, &parsed);
    }
    return true;
}

const struct product *lineage_add(struct lineage *lineage, const struct file *file,
                                  struct span bytes)
{
    SCOPED(parsed_manifest_free) struct parsed_manifest parsed = {0};
    if (lineage_entry_of(lineage, file) == NULL)
        add_entry(lineage, object_of(file), bytes, &parsed);
    return &lineage_entry_of(lineage, file)->product;
}

bool lineage_trace(struct lineage *lineage, const struct step *last, struct error *err)
{
    SCOPED(buf_free) struct buf bytes = {0};
    SCOPED(parsed_manifest_free) struct parsed_manifest parsed = {0};
    for (uint32_t depth = 0; depth <= last->depth; depth++) {
        const struct step *step = step_at_depth(last, depth);
        lineage->time_s = step->time_s;
        for (size_t i = 0; i < step->change_count; i++) {
            const struct file *file = step->changes[i].after;
            if (file == NULL)
                continue;
            buf_clear(&bytes);
            if (!object_read(file, &bytes, err))
                return false;
            add_entry(lineage, object_of(file), buf_span(&bytes), &parsed);
        }
    }
    return settle_manifests(lineage, err);
}

struct lineage_entry *lineage_entry_of(const struct lineage *lineage, const struct file *file)
{
    return map_get(&lineage->by_object, span_of(&file, sizeof file));
}

const struct lineage_entry *lineage_find(const struct lineage *lineage, const struct digest *hash)
{
    return map_get(&lineage->by_hash, digest_span(hash));
}

void lineage_free(struct lineage *lineage)
{
    ARRAY_FREE(&lineage->cas);
    ARRAY_FREE(&lineage->placed);
    ARRAY_FREE(&lineage->entries);
    map_free(&lineage->by_key_id);
    map_free(&lineage->by_object);
    map_free(&lineage->by_hash);
    map_free(&lineage->unknown_suites);
    arena_free(&lineage->arena);
}
