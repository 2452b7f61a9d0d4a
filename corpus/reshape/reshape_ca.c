#include "corpus/reshape/reshape_ca.h"

#include "base/rng.h"
#include "base/text.h"
#include "corpus/catalogue/uri.h"
#include "corpus/reshape/roa_merge.h"

#define NO_PART UINT32_MAX

/* A ROA or an ASPA of the source. */
struct movable {
    const struct file *file;
    uint64_t origin_as; /* NO_ORIGIN unless it may be merged */
};

struct ca_part {
    const struct ca *ca;
    const struct issued_manifest *before; /* NULL if it is new */
    struct file_list files;               /* but for its CRL */
    struct file_list revoked;             /* of those, what its next CRL must add */
    size_t count;                         /* of its ROAs and ASPAs */
};

struct ca_work {
    struct shaping *shaping;
    const struct ca_to_shape *request;
    const struct ca *ca;
    const struct shaped_ca *before; /* NULL unless it had parts, under this key */
    struct issue_time when;
    struct file_list staying; /* certificates, and whatever else cannot move */
    size_t source_staying;    /* how many of those the source lists */
    ARRAY(struct movable) movables;
    ARRAY(struct shaped_object) objects;
    ARRAY(struct ca_part) parts;
    int64_t until_s;
    bool certifies_own_parts;
};

static const struct file *file_of(const void *product)
{
    return product;
}

static bool find_origin(struct shaping *shaping, struct movable *roa, struct error *err)
{
    const struct movable *known = map_get(&shaping->origins, digest_span(&roa->file->hash));
    if (known != NULL) {
        roa->origin_as = known->origin_as;
        return true;
    }
    if (!roa_read_origin(product_of(roa->file), &roa->origin_as, err))
        return false;
    known = arena_copy(&shaping->arena, roa, 1, sizeof *roa);
    map_put(&shaping->origins, digest_span(&roa->file->hash), known);
    return true;
}

/* What is not in force stays as it is: issuing it again would revive it. */
static bool is_in_force(const struct ca_work *work, const struct product *product)
{
    struct descent *descent = work->shaping->descent;
    if (descent == NULL)
        return true;
    return !work->request->is_incomplete &&
           descent_is_in_force(descent, work->request->source, product);
}

static bool add_movable(struct ca_work *work, const struct product *product, struct error *err)
{
    struct movable movable = {file_of(product), NO_ORIGIN};
    const bool may_merge = work->shaping->rules.merges_roas && product_is_roa_of(product, work->ca);
    work->until_s = MIN_OF(work->until_s, product->expires_s);
    if (may_merge && !find_origin(work->shaping, &movable, err))
        return false;
    ARRAY_PUSH(&work->movables, movable);
    return true;
}

/* Lists a certificate for a CA that was split off. `like` is that of the CA that it came from. */
static void certify(struct ca_work *work, const struct ca *subject, const struct product *like)
{
    const struct product *held = NULL;
    if (work->before != NULL)
        held = manifest_certificate(work->before->parts[0], subject);
    if (held == NULL)
        held =
            issue_certificate(&work->shaping->issuance, work->ca, subject, like, work->when.time_s);
    ARRAY_PUSH(&work->staying, file_of(held));
}

static void certify_parts_of_child(struct ca_work *work, const struct product *certificate)
{
    const struct shaped_ca *child = work->shaping->cas[certificate->subject->index];
    if (child == NULL || child->certifies_own_parts || certificate->subject == work->ca ||
        child->source->product.ca != certificate->subject ||
        certificate->subject->parent != work->ca->index ||
        strcmp(certificate->subject->authority.certificate_uri, certificate->object.file.uri) != 0)
        return;
    for (size_t i = 1; i < child->part_count; i++)
        certify(work, child->parts[i]->product.ca, certificate);
}

/* An incomplete point certifies nothing anyway, so it need not withdraw the parts' certificates. */
static bool may_certify(const struct ca_work *work, const struct product *certificate)
{
    return work->request->is_incomplete || is_in_force(work, certificate);
}

static bool sort_out_files(struct ca_work *work, struct error *err)
{
    const struct issued_manifest *source = work->request->source;
    for (size_t i = 0; i < source->files.count; i++) {
        const struct product *product = product_of(source->files.items[i]);
        const char *uri = product->object.file.uri;
        if (product == &source->crl->product)
            continue;
        if (product->kind == PRODUCT_SIGNED && product->ca == work->ca &&
            (object_type_of(uri) == OBJECT_ROA || text_ends_with(uri, ".asa")) &&
            is_in_force(work, product)) {
            if (!add_movable(work, product, err))
                return false;
            continue;
        }
        work->source_staying++;
        ARRAY_PUSH(&work->staying, file_of(product));
        if (product->kind == PRODUCT_CERTIFICATE && product->subject != NULL &&
            may_certify(work, product))
            certify_parts_of_child(work, product);
    }
    return true;
}

static int compare_by_origin(const void *left, const void *right)
{
    const struct movable *a = left;
    const struct movable *b = right;
    return a->origin_as != b->origin_as ? ORDER_OF(a->origin_as, b->origin_as)
                                        : strcmp(a->file->uri, b->file->uri);
}

static int compare_by_name(const void *a, const void *b)
{
    return strcmp(((const struct shaped_object *)a)->sources.items[0]->uri,
                  ((const struct shaped_object *)b)->sources.items[0]->uri);
}

static bool same_files(struct file_set a, struct file_set b)
{
    return a.count == b.count && file_sets_common_run(a, 0, b, 0) == a.count;
}

/* An object keeps its part while it keeps its name, and its product while it keeps its sources. */
static void add_object(struct ca_work *work, struct file_set sources)
{
    struct shaped_object object = {.sources = sources, .part = NO_PART};
    const struct shaped_object *old = NULL;
    if (work->before != NULL && work->before->object_count > 0)
        old = bsearch(&object, work->before->objects, work->before->object_count, sizeof object,
                      compare_by_name);
    if (old != NULL && same_files(old->sources, sources)) {
        ARRAY_PUSH(&work->objects, *old);
        return;
    }
    if (old != NULL)
        object.part = old->part;
    object.sources.items =
        arena_copy(&work->shaping->arena, sources.items, sources.count, sizeof *sources.items);
    ARRAY_PUSH(&work->objects, object);
}

static void group_objects(struct ca_work *work)
{
    SCOPED_MEMORY struct file_list group = {0};
    if (work->shaping->rules.merges_roas)
        ARRAY_SORT(&work->movables, compare_by_origin);
    for (size_t i = 0; i < work->movables.count; i++) {
        const struct movable *movable = &work->movables.items[i];
        ARRAY_PUSH(&group, movable->file);
        if (i + 1 < work->movables.count && movable->origin_as != NO_ORIGIN &&
            movable[1].origin_as == movable->origin_as)
            continue;
        add_object(work, file_list_view(&group));
        group.count = 0;
    }
    if (work->shaping->rules.merges_roas)
        ARRAY_SORT(&work->objects, compare_by_name);
}

/* How many ROAs and ASPAs a part has room for. */
static size_t room_in(const struct ca_work *work, size_t part)
{
    const size_t manifest_and_crl = design_of(work->ca->design)->has_crl ? 2 : 1;
    const size_t most = work->shaping->rules.most_objects;
    const size_t own_certificates = work->certifies_own_parts ? work->parts.count - 1 : 0;
    const size_t taken =
        manifest_and_crl + (part == 0 ? work->staying.count + own_certificates : 0);
    return most > 0 ? most - MIN_OF(taken, most) : SIZE_MAX;
}

/* Beside the CA's own folder, or within it if that is a whole rsync module. */
static const char *folder_of_part(struct corpus *corpus, const struct ca *ca, size_t part)
{
    const char *folder = ca->authority.folder_uri;
    const char *module = strchr(uri_cache_path(folder), '/') + 1;
    const bool is_module = strchr(module, '/')[1] == '\0';
    return arena_printf(&corpus->arena, "%.*s%spart%zu/", (int)strlen(folder) - !is_module, folder,
                        is_module ? "" : "-", part + 1);
}

/* A new CA holds the same resources, or else inherits them, so any object may move there. */
static bool add_part(struct ca_work *work, struct error *err)
{
    struct issuance *issuance = &work->shaping->issuance;
    const struct ca *whole = work->ca;
    struct rng rng = rng_for(whole->authority.key.seed, "part", whole->index, work->parts.count);
    struct ca *ca = arena_copy(&issuance->corpus->arena, whole, 1, sizeof *ca);
    /* No table is indexed by it; it only keeps this CA's keys and serial numbers apart. */
    ca->index = (uint32_t)rng_next(&rng) >> 1 | UINT32_C(1) << 31;
    ca->twin = NO_CA;
    ca->backlog.lasting = 0;
    ca->authority.has_moved = true;
    ca->authority.folder_uri = folder_of_part(issuance->corpus, whole, work->parts.count);
    ca->parent = work->certifies_own_parts ? whole->index : whole->parent;
    /* A real CA's resources stand only in its certificate, which a topmost one may lack. */
    if (whole->is_real)
        ca->resources = (struct resources){.addresses = {HOLDS_INHERITED, HOLDS_INHERITED},
                                           .as_numbers = HOLDS_INHERITED};
    const struct span certificate_folder = work->certifies_own_parts
                                               ? span_of_text(whole->authority.folder_uri)
                                               : uri_folder(whole->authority.certificate_uri);
    if (!issuance_ca_key(issuance, whole->authority.key.suite, rng_next(&rng), &ca->authority.key,
                         err))
        return false;
    issue_name_files(issuance, ca, certificate_folder);
    ARRAY_PUSH(&work->parts, ((struct ca_part){.ca = ca}));
    return true;
}

/* Objects stay where they are while there is room. Others go to the first part that has some. */
static bool place_objects(struct ca_work *work, struct error *err)
{
    for (size_t i = 0; i < work->parts.count; i++)
        work->parts.items[i].count = 0;
    for (size_t i = 0; i < work->objects.count; i++) {
        struct shaped_object *object = &work->objects.items[i];
        if (object->part != NO_PART &&
            work->parts.items[object->part].count < room_in(work, object->part))
            work->parts.items[object->part].count++;
        else
            *object = (struct shaped_object){.sources = object->sources, .part = NO_PART};
    }
    for (size_t i = 0, part = 0; i < work->objects.count; i++) {
        if (work->objects.items[i].part != NO_PART)
            continue;
        while (part < work->parts.count && work->parts.items[part].count >= room_in(work, part))
            part++;
        if (part == work->parts.count && !add_part(work, err))
            return false;
        work->objects.items[i].part = (uint32_t)part;
        work->parts.items[part].count++;
    }
    return true;
}

static bool split(struct ca_work *work, struct error *err)
{
    if (work->before == NULL)
        ARRAY_PUSH(&work->parts, ((struct ca_part){.ca = work->ca}));
    for (size_t i = 0; work->before != NULL && i < work->before->part_count; i++) {
        const struct issued_manifest *manifest = work->before->parts[i];
        ARRAY_PUSH(&work->parts,
                   ((struct ca_part){.ca = manifest->product.ca, .before = manifest}));
    }
    /* The certificate of a new part may take the room of an object. */
    do {
        if (!place_objects(work, err))
            return false;
    } while (work->parts.items[0].count > room_in(work, 0));
    for (size_t i = 1; work->certifies_own_parts && i < work->parts.count; i++)
        certify(work, work->parts.items[i].ca, NULL);
    return true;
}

/* Whether the CA has held a source's object back until now, and so may have revoked it. */
static bool was_replaced(const struct ca_work *work, const struct product *product)
{
    const struct file *file = file_of(product);
    return work->before != NULL && file_set_find(work->before->source->files, file->uri) == file &&
           file_set_find(work->before->parts[0]->files, file->uri) != file;
}

static bool issue_object(struct ca_work *work, struct shaped_object *object, struct error *err)
{
    struct issuance *issuance = &work->shaping->issuance;
    const struct ca *ca = work->parts.items[object->part].ca;
    const struct product *first = product_of(object->sources.items[0]);
    const bool is_baseline = work->shaping->step->parent == NULL;
    struct issue_time when = work->when;
    for (size_t i = 0; is_baseline && i < object->sources.count; i++) {
        const int64_t issued_s = object->sources.items[i]->mtime_s;
        when.time_s = i == 0 ? issued_s : MAX_OF(when.time_s, issued_s);
    }
    if (work->shaping->descent != NULL)
        when.time_s = MIN_OF(when.time_s, work->shaping->step->time_s);
    const char *uri = object->part == 0
                          ? first->object.file.uri
                          : arena_printf(&issuance->corpus->uris, "%s%s", ca->authority.folder_uri,
                                         uri_name(first->object.file.uri));
    if (object->sources.count > 1)
        object->product = roa_merge(issuance, ca, object->sources, uri, when, err);
    else if (object->part > 0 || was_replaced(work, first))
        object->product = issue_again(issuance, ca, first, uri, when);
    else
        object->product = first;
    return object->product != NULL;
}

/* Whether the source's CRL lists a file that stays, and the CA's own CRL does not yet. */
static bool lacks_revocation(const struct ca_work *work, const struct file *file)
{
    struct descent *descent = work->shaping->descent;
    return descent != NULL && work->before != NULL &&
           descent_is_revoked(descent, work->request->source->crl, product_of(file)) &&
           !descent_is_revoked(descent, work->before->parts[0]->crl, product_of(file));
}

static bool list_files(struct ca_work *work, struct error *err)
{
    file_set_copy(file_list_view(&work->staying), &work->parts.items[0].files);
    for (size_t i = 0; i < work->staying.count; i++) {
        if (lacks_revocation(work, work->staying.items[i]))
            ARRAY_PUSH(&work->parts.items[0].revoked, work->staying.items[i]);
    }
    for (size_t i = 0; i < work->objects.count; i++) {
        struct shaped_object *object = &work->objects.items[i];
        if (object->product == NULL && !issue_object(work, object, err))
            return false;
        ARRAY_PUSH(&work->parts.items[object->part].files, file_of(object->product));
    }
    for (size_t i = 0; i < work->parts.count; i++) {
        struct ca_part *part = &work->parts.items[i];
        if (part->before != NULL)
            ARRAY_PUSH(&part->files, file_of(part->before->crl));
        file_list_sort(&part->files);
    }
    return true;
}

/* A part's next CRL revokes its last manifest, and whatever else of its own it no longer lists. */
static const struct issued_crl *next_crl(struct ca_work *work, const struct ca_part *part,
                                         struct error *err)
{
    struct issuance *issuance = &work->shaping->issuance;
    const struct issued_manifest *source = work->request->source;
    const int64_t life_s = source->facts.next_update_s - source->facts.this_update_s;
    const int64_t start_s = issuance->corpus->baseline->time_s + work->shaping->warm_up_s;
    const struct crl_time when = {.time_s = work->when.time_s,
                                  .clock_s = work->when.time_s - start_s};
    if (part->before == NULL && part->ca == work->ca)
        return source->crl;
    if (part->before == NULL)
        return issue_crl(issuance, part->ca, NULL, source->crl->number + 1, NULL, when, life_s);
    const struct issued_crl *old = part->before->crl;
    const struct revocation *newest = old->newest;
    struct arena *arena = &issuance->corpus->arena;
    if (!product_revoke(&part->before->product, when, arena, &newest, err))
        return NULL;
    for (size_t i = 0; i < part->before->files.count; i++) {
        const struct file *file = part->before->files.items[i];
        if (product_of(file)->ca != part->ca ||
            file_set_find(file_list_view(&part->files), file->uri) == file)
            continue;
        if (!product_revoke(product_of(file), when, arena, &newest, err))
            return NULL;
    }
    for (size_t i = 0; i < part->revoked.count; i++) {
        if (!product_revoke(product_of(part->revoked.items[i]), when, arena, &newest, err))
            return NULL;
    }
    return issue_crl(issuance, part->ca, old->product.original, old->number + 1, newest, when,
                     life_s);
}

static const struct issued_manifest *reissue(struct ca_work *work, struct ca_part *part,
                                             struct error *err)
{
    const struct issued_crl *crl = next_crl(work, part, err);
    if (crl == NULL)
        return NULL;
    size_t at = 0;
    while (at < part->files.count &&
           (part->before == NULL || part->files.items[at] != file_of(part->before->crl)))
        at++;
    if (at == part->files.count)
        ARRAY_PUSH(&part->files, NULL);
    part->files.items[at] = file_of(crl);
    file_list_sort(&part->files);
    const struct issued_manifest *old =
        part->before == NULL && part->ca == work->ca ? work->request->source : part->before;
    return issue_manifest(&work->shaping->issuance, old, crl, file_list_view(&part->files), 0);
}

static bool is_due(const struct issued_manifest *manifest, int64_t timer_s, int64_t now_s)
{
    return manifest->facts.next_update_s <= now_s ||
           (timer_s > 0 && manifest->facts.this_update_s + timer_s <= now_s);
}

bool shaped_ca_is_due(const struct shaped_ca *ca, int64_t timer_s, int64_t now_s)
{
    bool has_due_part = false;
    for (size_t i = 0; ca->part_count > 1 && i < ca->part_count; i++)
        has_due_part |= is_due(ca->parts[i], timer_s, now_s);
    return has_due_part && now_s < ca->source->facts.next_update_s;
}

static bool has_changed(const struct ca_part *part)
{
    return part->before == NULL || part->revoked.count > 0 ||
           !same_files(part->before->files, file_list_view(&part->files));
}

/* Where parts have timers, a reissue of the source's that changes nothing falls to the oldest. */
static bool issue_manifests(struct ca_work *work, const struct issued_manifest **manifests,
                            struct error *err)
{
    const int64_t timer_s = work->request->timer_s;
    bool only_reissues = work->before != NULL && work->before->source != work->request->source;
    size_t oldest = 0;
    for (size_t i = 0; only_reissues && i < work->parts.count; i++) {
        const struct ca_part *parts = work->parts.items;
        only_reissues = !has_changed(&parts[i]);
        if (only_reissues &&
            parts[i].before->facts.this_update_s < parts[oldest].before->facts.this_update_s)
            oldest = i;
    }
    for (size_t i = 0; i < work->parts.count; i++) {
        struct ca_part *part = &work->parts.items[i];
        const bool reissues = has_changed(part) ||
                              (only_reissues && (timer_s == 0 || i == oldest)) ||
                              is_due(part->before, timer_s, work->when.time_s);
        manifests[i] = reissues ? reissue(work, part, err) : part->before;
        if (manifests[i] == NULL)
            return false;
    }
    return true;
}

/* Most reissues change no object, and can share the last list. */
static const struct shaped_object *keep_objects(struct ca_work *work)
{
    const struct shaped_ca *before = work->before;
    bool is_same = before != NULL && before->object_count == work->objects.count;
    for (size_t i = 0; is_same && i < work->objects.count; i++)
        is_same = before->objects[i].product == work->objects.items[i].product;
    return is_same ? before->objects
                   : arena_copy(&work->shaping->arena, work->objects.items, work->objects.count,
                                sizeof *work->objects.items);
}

static bool needs_reshaping(const struct ca_work *work)
{
    const size_t listed =
        work->request->source->files.count - !design_of(work->ca->design)->has_crl;
    return work->before != NULL || work->staying.count > work->source_staying ||
           work->objects.count < work->movables.count ||
           (work->objects.count > 0 && work->shaping->rules.most_objects > 0 &&
            listed >= work->shaping->rules.most_objects);
}

static bool shape(struct ca_work *work, struct shaped_ca *shaped, struct error *err)
{
    if (!sort_out_files(work, err))
        return false;
    group_objects(work);
    if (!needs_reshaping(work))
        return true;
    if (!split(work, err) || !list_files(work, err))
        return false;
    const struct issued_manifest **manifests =
        arena_alloc(&work->shaping->arena, work->parts.count, sizeof *manifests);
    shaped->parts = manifests;
    shaped->part_count = work->parts.count;
    shaped->objects = keep_objects(work);
    shaped->object_count = work->objects.count;
    shaped->until_s = work->until_s;
    shaped->certifies_own_parts = work->certifies_own_parts;
    return issue_manifests(work, manifests, err);
}

const struct shaped_ca *shape_ca(struct shaping *shaping, const struct ca_to_shape *request,
                                 struct error *err)
{
    const struct issued_manifest *source = request->source;
    const struct shaped_ca *before = request->before;
    if (before != NULL &&
        (before->part_count == 0 || before->source->product.ca != source->product.ca))
        before = NULL;
    struct ca_work work = {.shaping = shaping,
                           .request = request,
                           .ca = source->product.ca,
                           .before = before,
                           .until_s = INT64_MAX,
                           .when = {shaping->step->parent != NULL ? shaping->step->time_s
                                                                  : source->facts.this_update_s,
                                    shaping->step->depth},
                           .certifies_own_parts = before != NULL && before->part_count > 1
                                                      ? before->certifies_own_parts
                                                      : !request->has_parent};
    struct shaped_ca *shaped = arena_alloc(&shaping->arena, 1, sizeof *shaped);
    shaped->source = source;
    const bool ok = shape(&work, shaped, err);
    for (size_t i = 0; i < work.parts.count; i++) {
        ARRAY_FREE(&work.parts.items[i].files);
        ARRAY_FREE(&work.parts.items[i].revoked);
    }
    ARRAY_FREE(&work.parts);
    ARRAY_FREE(&work.objects);
    ARRAY_FREE(&work.movables);
    ARRAY_FREE(&work.staying);
    return ok ? shaped : NULL;
}
