#include "corpus/reshape/reshape_ca.h"

#include <inttypes.h>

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
    /* Its files in hand, as they were and as they will be. Neither has the CRL. */
    struct file_list old_files;
    struct file_list files;
    struct file_changes changes; /* between those */
    struct file_list revoked;    /* of the latter, what its next CRL must add */
    size_t count;                /* of its ROAs and ASPAs */
};

/* It takes in hand either all that the CA lists, or only the objects whose sources have changed. */
struct ca_work {
    struct shaping *shaping;
    const struct ca_to_shape *request;
    const struct ca *ca;
    const struct shaped_ca *before; /* NULL unless it had parts, under this key */
    struct issue_time when;
    struct file_list staying; /* certificates, and whatever else cannot move */
    size_t source_staying;    /* how many of those the source lists */
    ARRAY(struct movable) movables;
    struct file_list old_objects;        /* the keys of those in hand */
    ARRAY(struct shaped_object) objects; /* which take their place */
    ARRAY(struct ca_part) parts;
    int64_t until_s;
    bool certifies_own_parts;
};

static const struct file *file_of(const void *product)
{
    return product;
}

static const struct shaped_object *shaped_of(const struct file *key)
{
    return (const struct shaped_object *)key;
}

static bool find_origin(const struct ca_work *work, struct movable *roa, struct error *err)
{
    struct shaping *shaping = work->shaping;
    if (!shaping->rules.merges_roas || !product_is_roa_of(product_of(roa->file), work->ca))
        return true;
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

static bool can_move(const struct ca_work *work, const struct product *product)
{
    const char *uri = product->object.file.uri;
    return product->kind == PRODUCT_SIGNED && product->ca == work->ca &&
           (object_type_of(uri) == OBJECT_ROA || text_ends_with(uri, ".asa")) &&
           is_in_force(work, product);
}

/* The URI of the key of the object that stands for it. */
static const char *key_of(const struct ca_work *work, const struct movable *movable)
{
    if (movable->origin_as == NO_ORIGIN)
        return movable->file->uri;
    return arena_printf(&work->shaping->arena, "AS%" PRIu64, movable->origin_as);
}

static bool add_movable(struct ca_work *work, const struct product *product, struct error *err)
{
    struct movable movable = {file_of(product), NO_ORIGIN};
    work->until_s = MIN_OF(work->until_s, product->expires_s);
    if (!find_origin(work, &movable, err))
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

static bool take_all(struct ca_work *work, struct error *err)
{
    const struct issued_manifest *source = work->request->source;
    if (work->before != NULL)
        paged_copy(work->before->objects, &work->old_objects);
    for (size_t i = 0; i < source->files.count; i++) {
        const struct product *product = product_of(paged_at(source->files, i));
        if (product == &source->crl->product)
            continue;
        if (can_move(work, product)) {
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

/* Takes in hand the object that a source belongs to, if there is one. The source may be NULL. */
static bool take_object_of(struct ca_work *work, const struct file *source, struct map *taken,
                           struct error *err)
{
    struct movable movable = {source, NO_ORIGIN};
    if (source == NULL || product_of(source)->kind == PRODUCT_CRL)
        return true;
    if (!find_origin(work, &movable, err))
        return false;
    const struct file *key = paged_find(work->before->objects, key_of(work, &movable));
    if (key == NULL || map_get(taken, span_of_text(key->uri)) != NULL)
        return true;
    map_put(taken, span_of_text(key->uri), key);
    ARRAY_PUSH(&work->old_objects, key);
    const struct file_set sources = shaped_of(key)->sources;
    for (size_t i = 0; i < sources.count; i++) {
        movable.file = sources.items[i];
        if (paged_find(work->request->source->files, movable.file->uri) == movable.file)
            ARRAY_PUSH(&work->movables, movable);
    }
    return true;
}

/*
 * Whether the other objects are sure to stay as they are. A real one may expire or be revoked, and
 * a certificate may take the room of one.
 */
static bool changes_suffice(const struct ca_work *work, struct file_changes *changes)
{
    if (work->before == NULL || work->before->staying_count > 0 || work->shaping->descent != NULL ||
        (work->certifies_own_parts && work->shaping->rules.most_objects > 0))
        return false;
    paged_diff(work->before->source->files, work->request->source->files, changes);
    for (size_t i = 0; i < changes->count; i++) {
        const struct product *after = product_of(changes->items[i].after);
        if (after != NULL && after->kind != PRODUCT_CRL && !can_move(work, after))
            return false;
    }
    return true;
}

static bool take_in_hand(struct ca_work *work, struct error *err)
{
    SCOPED_MEMORY struct file_changes changes = {0};
    SCOPED(map_free) struct map taken = {0};
    if (!changes_suffice(work, &changes))
        return take_all(work, err);
    for (size_t i = 0; i < changes.count; i++) {
        const struct product *after = product_of(changes.items[i].after);
        if (!take_object_of(work, changes.items[i].before, &taken, err) ||
            !take_object_of(work, changes.items[i].after, &taken, err))
            return false;
        if (after != NULL && after->kind != PRODUCT_CRL && !add_movable(work, after, err))
            return false;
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

static const char *name_of(const struct shaped_object *object)
{
    return object->sources.items[0]->uri;
}

static int compare_by_name(const void *a, const void *b)
{
    return strcmp(name_of(a), name_of(b));
}

static bool same_files(struct file_set a, struct file_set b)
{
    return a.count == b.count && paged_common_run(paged_view(a), 0, paged_view(b), 0) == a.count;
}

/* An object keeps its part while it keeps its name, and its product while it keeps its sources. */
static void add_object(struct ca_work *work, const struct map *old_by_name,
                       const struct movable *last, struct file_set sources)
{
    struct shaped_object object = {.sources = sources, .part = NO_PART};
    const struct shaped_object *old = map_get(old_by_name, span_of_text(name_of(&object)));
    if (old != NULL && same_files(old->sources, sources)) {
        ARRAY_PUSH(&work->objects, *old);
        return;
    }
    if (old != NULL)
        object.part = old->part;
    object.key.uri = key_of(work, last);
    object.sources.items = paged_keep(sources, &work->shaping->arena).items;
    ARRAY_PUSH(&work->objects, object);
}

static void group_objects(struct ca_work *work)
{
    SCOPED_MEMORY struct file_list group = {0};
    SCOPED(map_free) struct map old_by_name = {0};
    for (size_t i = 0; i < work->old_objects.count; i++) {
        const struct shaped_object *old = shaped_of(work->old_objects.items[i]);
        map_put(&old_by_name, span_of_text(name_of(old)), old);
    }
    if (work->shaping->rules.merges_roas)
        ARRAY_SORT(&work->movables, compare_by_origin);
    for (size_t i = 0; i < work->movables.count; i++) {
        const struct movable *movable = &work->movables.items[i];
        ARRAY_PUSH(&group, movable->file);
        if (i + 1 < work->movables.count && movable->origin_as != NO_ORIGIN &&
            movable[1].origin_as == movable->origin_as)
            continue;
        add_object(work, &old_by_name, movable, file_list_view(&group));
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
    for (size_t i = 0; i < work->parts.count; i++) {
        struct ca_part *part = &work->parts.items[i];
        part->count = 0;
        if (part->before != NULL)
            part->count = part->before->files.count - 1 - part->old_files.count;
    }
    for (size_t i = 0; i < work->objects.count; i++) {
        struct shaped_object *object = &work->objects.items[i];
        if (object->part != NO_PART &&
            work->parts.items[object->part].count < room_in(work, object->part))
            work->parts.items[object->part].count++;
        else
            *object = (struct shaped_object){
                .key = object->key, .sources = object->sources, .part = NO_PART};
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

static void list_old_files(struct ca_work *work)
{
    for (size_t i = 0; i < work->old_objects.count; i++) {
        const struct shaped_object *old = shaped_of(work->old_objects.items[i]);
        ARRAY_PUSH(&work->parts.items[old->part].old_files, file_of(old->product));
    }
    if (work->before == NULL || work->before->staying_count == 0)
        return;
    const struct issued_manifest *first = work->before->parts[0];
    work->parts.items[0].old_files.count = 0;
    for (size_t i = 0; i < first->files.count; i++) {
        if (paged_at(first->files, i) != file_of(first->crl))
            ARRAY_PUSH(&work->parts.items[0].old_files, paged_at(first->files, i));
    }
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
    list_old_files(work);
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
    return work->before != NULL && paged_find(work->before->source->files, file->uri) == file &&
           paged_find(work->before->parts[0]->files, file->uri) != file;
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

/* It sorts both. */
static void diff_lists(struct file_list *from, struct file_list *to, struct file_changes *out)
{
    file_list_sort(from);
    file_list_sort(to);
    paged_diff(paged_view(file_list_view(from)), paged_view(file_list_view(to)), out);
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
        diff_lists(&part->old_files, &part->files, &part->changes);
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
    for (size_t i = 0; i < part->changes.count; i++) {
        const struct product *gone = product_of(part->changes.items[i].before);
        if (gone != NULL && gone->ca == part->ca &&
            !product_revoke(gone, when, arena, &newest, err))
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
    const struct issued_crl *old_crl = part->before != NULL ? part->before->crl : NULL;
    ARRAY_PUSH(&part->changes, ((struct file_change){file_of(old_crl), file_of(crl)}));
    file_changes_sort(&part->changes);
    const struct paged_set files =
        paged_apply(part->before != NULL ? part->before->files : (struct paged_set){0},
                    &part->changes, &work->shaping->issuance.corpus->arena);
    const struct issued_manifest *old =
        part->before == NULL && part->ca == work->ca ? work->request->source : part->before;
    return issue_manifest(&work->shaping->issuance, old, crl, files, 0);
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
    return part->before == NULL || part->revoked.count > 0 || part->changes.count > 0;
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

static struct paged_set keep_objects(struct ca_work *work)
{
    struct arena *arena = &work->shaping->arena;
    const struct paged_set old =
        work->before != NULL ? work->before->objects : (struct paged_set){0};
    SCOPED_MEMORY struct file_list keys = {0};
    SCOPED_MEMORY struct file_changes changes = {0};
    for (size_t i = 0; i < work->objects.count; i++) {
        const struct shaped_object *object = &work->objects.items[i];
        const struct file *key = paged_find(old, object->key.uri);
        if (key == NULL || shaped_of(key)->product != object->product)
            key = arena_copy(arena, object, 1, sizeof *object);
        ARRAY_PUSH(&keys, key);
    }
    diff_lists(&work->old_objects, &keys, &changes);
    return paged_apply(old, &changes, arena);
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
    if (!take_in_hand(work, err))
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
    shaped->staying_count = work->staying.count;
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
        ARRAY_FREE(&work.parts.items[i].old_files);
        ARRAY_FREE(&work.parts.items[i].files);
        ARRAY_FREE(&work.parts.items[i].changes);
        ARRAY_FREE(&work.parts.items[i].revoked);
    }
    ARRAY_FREE(&work.parts);
    ARRAY_FREE(&work.old_objects);
    ARRAY_FREE(&work.objects);
    ARRAY_FREE(&work.movables);
    ARRAY_FREE(&work.staying);
    return ok ? shaped : NULL;
}
