#include "corpus/ca/issue.h"

#include "base/rng.h"
#include "base/utc.h"
#include "corpus/ca/payload.h"
#include "corpus/catalogue/uri.h"

enum { CERTIFICATE_LIFE_S = 52 * 7 * DAY_S }; /* Krill's default */
enum { SHORT_LIST_FILES = 16 }; /* summing so many anew is quicker than comparing them */

/* What is really signed must be valid whenever a validator runs, and yet depend on no clock. */
static int64_t expiry_s(const struct ca *ca, int64_t from_s, int64_t life_s)
{
    return ca->authority.signer != NULL ? LAST_UTC_TIME_S : from_s + life_s;
}

static struct buf *start_uri(struct issuance *issuance, struct span folder)
{
    buf_clear(&issuance->uri);
    buf_add(&issuance->uri, folder);
    return &issuance->uri;
}

static const char *keep_uri(struct issuance *issuance)
{
    return arena_text(&issuance->corpus->uris, buf_span(&issuance->uri));
}

static const char *key_uri(struct issuance *issuance, struct span folder, enum naming naming,
                           const struct key_id *id, const char *extension)
{
    layout_add_name(start_uri(issuance, folder), naming, id);
    buf_add_text(&issuance->uri, extension);
    return keep_uri(issuance);
}

void issue_name_files(struct issuance *issuance, struct ca *ca, struct span certificate_folder)
{
    struct authority *authority = &ca->authority;
    const struct span folder = span_of_text(authority->folder_uri);
    const enum naming naming = layout_of(ca->layout)->key_naming;
    /* Real signing keeps filler's names, as a CRL's place on its manifest moves rsync's delta. */
    const struct key_id id =
        authority->signer != NULL ? key_filler_id(&authority->key) : authority->key.id;
    authority->manifest_uri = key_uri(issuance, folder, naming, &id, ".mft");
    authority->crl_uri = key_uri(issuance, folder, naming, &id, ".crl");
    if (certificate_folder.len > 0)
        authority->certificate_uri =
            key_uri(issuance, certificate_folder, ca->certificate_naming, &id, ".cer");
}

const char *issue_twin_uri(struct corpus *corpus, const char *uri)
{
    struct span rest = span_of_text(uri_cache_path(uri));
    span_take_until(&rest, '/');
    span_take_until(&rest, '/');
    return arena_printf(&corpus->arena, "%.*snext/%.*s", (int)(strlen(uri) - rest.len), uri,
                        SPAN_ARGS(rest));
}

const struct product *issue_certificate(struct issuance *issuance, const struct ca *issuer,
                                        const struct ca *subject, const struct product *like,
                                        int64_t time_s)
{
    const struct object *original = like != NULL ? like->original : NULL;
    const struct product draft = {
        .object.file = {.uri = subject->authority.certificate_uri, .mtime_s = time_s},
        .ca = issuer,
        .original = original,
        .expires_s =
            original != NULL ? like->expires_s : expiry_s(issuer, time_s, CERTIFICATE_LIFE_S),
        .subject = subject,
        .number = like != NULL && like->subject == subject ? like->number + 1 : 0,
        .kind = PRODUCT_CERTIFICATE,
        .is_renewed = true,
    };
    return issuance_draft(issuance, &draft, sizeof draft);
}

static struct key make_ee_key(struct issuance *issuance, const struct ca *ca, const char *purpose,
                              uint64_t entity, uint64_t version)
{
    struct rng rng =
        rng_for(issuance->corpus->seed, purpose, (uint64_t)ca->index << 32 ^ entity, version);
    return issuance_key(issuance, ca->ee_suite, rng_next(&rng));
}

const char *issue_roa_uri(struct issuance *issuance, const struct ca *ca, uint32_t number)
{
    payload_add_roa_name(start_uri(issuance, span_of_text(ca->authority.folder_uri)), ca, number);
    return keep_uri(issuance);
}

static struct product draft_signed(const struct ca *ca, const char *uri, int64_t time_s,
                                   struct key key)
{
    return (struct product){
        .object.file = {.uri = uri, .mtime_s = time_s},
        .ca = ca,
        .key = key,
        /* A CA's ROAs expire together, as TWNIC's do. */
        .expires_s = expiry_s(ca, ca->certified_s, CERTIFICATE_LIFE_S),
        .kind = PRODUCT_SIGNED,
    };
}

static const struct product *draft_roa(struct issuance *issuance, const struct ca *ca,
                                       uint32_t number, const char *uri, struct issue_time when)
{
    struct product draft = draft_signed(ca, uri, when.time_s,
                                        make_ee_key(issuance, ca, "roa key", number, when.version));
    draft.number = number;
    draft.version = when.version;
    return issuance_draft(issuance, &draft, sizeof draft);
}

const struct product *issue_roa(struct issuance *issuance, const struct ca *ca, uint32_t number,
                                struct issue_time when)
{
    return draft_roa(issuance, ca, number, issue_roa_uri(issuance, ca, number), when);
}

const struct product *issue_next_roa(struct issuance *issuance, const struct ca *ca,
                                     const struct product *old, struct issue_time when)
{
    return draft_roa(issuance, ca, old->number, old->object.file.uri, when);
}

const struct product *issue_aspa(struct issuance *issuance, const struct ca *ca, int64_t time_s)
{
    payload_add_aspa_name(start_uri(issuance, span_of_text(ca->authority.folder_uri)), ca);
    struct product draft =
        draft_signed(ca, keep_uri(issuance), time_s, make_ee_key(issuance, ca, "aspa key", 0, 0));
    draft.is_aspa = true;
    return issuance_draft(issuance, &draft, sizeof draft);
}

static struct product draft_again(struct issuance *issuance, const struct ca *ca,
                                  const struct product *like, const char *uri,
                                  struct issue_time when)
{
    struct product draft = *like;
    draft.object = (struct object){.file = {.uri = uri, .mtime_s = when.time_s}};
    draft.ca = ca;
    draft.key =
        make_ee_key(issuance, ca, "renewed key", rng_entity(span_of_text(uri)), when.version);
    draft.is_renewed = true;
    draft.keeps_key_id = false;
    return draft;
}

const struct product *issue_again(struct issuance *issuance, const struct ca *ca,
                                  const struct product *like, const char *uri,
                                  struct issue_time when)
{
    const struct product draft = draft_again(issuance, ca, like, uri, when);
    return issuance_draft(issuance, &draft, sizeof draft);
}

const struct product *issue_listed_roa(struct issuance *issuance, const struct ca *ca,
                                       const struct product *like, struct issue_time when,
                                       struct span content, struct span address_blocks)
{
    struct arena *arena = &issuance->corpus->arena;
    struct listed_roa draft = {
        .product = draft_again(issuance, ca, like, like->object.file.uri, when),
        .content = span_of(arena_copy(arena, content.data, content.len, 1), content.len),
        .address_blocks = span_of(arena_copy(arena, address_blocks.data, address_blocks.len, 1),
                                  address_blocks.len)};
    draft.product.is_listed_roa = true;
    /* The source may renew one of the ROAs that it stands for under this name, at the same step. */
    draft.product.key.seed = rng_for(draft.product.key.seed, "listed", 0, 0).state;
    return issuance_draft(issuance, &draft.product, sizeof draft);
}

const struct issued_crl *issue_crl(struct issuance *issuance, const struct ca *ca,
                                   const struct object *original, uint64_t number,
                                   const struct revocation *newest, struct crl_time when,
                                   int64_t life_s)
{
    const struct issued_crl draft = {
        .product = {.object.file = {.uri = ca->authority.crl_uri, .mtime_s = when.time_s},
                    .ca = ca,
                    .original = original,
                    .expires_s = expiry_s(ca, when.time_s, life_s),
                    .kind = PRODUCT_CRL,
                    .is_renewed = true},
        .number = number,
        .newest = newest,
        .clock_s = when.clock_s,
        .has_new_past = when.has_new_past,
    };
    return issuance_draft(issuance, &draft.product, sizeof draft);
}

const struct issued_manifest *issue_manifest(struct issuance *issuance,
                                             const struct issued_manifest *old,
                                             const struct issued_crl *crl, struct paged_set files,
                                             uint32_t next_roa_number)
{
    const struct ca *ca = crl->product.ca;
    const int64_t time_s = crl->product.object.file.mtime_s;
    struct issued_manifest draft = {
        .product = {.object.file = {.uri = ca->authority.manifest_uri, .mtime_s = time_s},
                    .ca = ca,
                    .original = old != NULL ? old->product.original : NULL,
                    .key = make_ee_key(issuance, ca, "manifest key", 0, crl->number),
                    .expires_s = crl->product.expires_s,
                    .kind = PRODUCT_MANIFEST,
                    .is_renewed = true},
        .facts = {.issuer = ca->authority.key.id,
                  .number = old != NULL ? old->facts.number : (struct manifest_number){{0}},
                  .this_update_s = time_s,
                  .next_update_s = crl->product.expires_s,
                  .entry_count = files.count},
        .files = files,
        .crl = crl,
        .next_roa_number = next_roa_number,
        .is_shuffled = ca->shuffles_manifests,
    };
    if (old != NULL && old->sums.bytes > 0 && files.count > SHORT_LIST_FILES)
        draft.previous = old;
    manifest_number_add(&draft.facts.number, old != NULL ? 1 : crl->number);
    struct issued_manifest *manifest = issuance_draft(issuance, &draft.product, sizeof draft);
    manifest->product.object.manifest = &manifest->facts;
    return manifest;
}
