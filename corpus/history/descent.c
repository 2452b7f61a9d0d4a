#include "corpus/history/descent.h"

#include "corpus/catalogue/uri.h"
#include "corpus/format/parse.h"

/* What an object says that its product does not keep. */
struct claims {
    int64_t not_before_s;
    struct span serial;
    struct span issuer_uri;   /* where its issuer's certificate stands */
    struct span manifest_uri; /* of a CA's certificate */
};

/* A name under which a manifest is or was published. */
struct point {
    const struct issued_manifest *manifest; /* the latest */
    bool is_published;
    bool is_reached; /* the answer, in the round below */
    uint64_t round;
};

struct points {
    ARRAY_MEMBERS(struct point *);
};

/* The points of a location, among the first so many of all. */
struct site {
    const struct location *location;
    struct points points;
    size_t sorted_out;
};

/* The serial numbers on the CRL that a CA was last asked about. */
struct revoked_set {
    const struct issued_crl *crl;
    struct buf bytes;
    struct span entries; /* in those bytes */
    size_t searches;
    struct map serials; /* made only when searching the entries will not do */
};

struct descent {
    const struct step *step;
    /* Of the question in hand. A point is judged once in a round. */
    const struct file_set *published; /* NULL if the points' own faults do not count */
    uint64_t round;
    bool was_strict;
    struct point *unjudged;

    struct points points;
    struct map points_by_uri;
    struct map points_by_folder; /* to struct points */
    struct map certificates;     /* from a subject's key to a struct file_list of the published */
    struct map sites;            /* by location */
    struct map claims;           /* by hash */
    struct map revoked_sets;     /* by issuer's key */
    ARRAY(struct points *) point_lists;
    ARRAY(struct file_list *) certificate_lists;
    ARRAY(struct revoked_set *) revoked_lists;

    struct buf bytes;
    struct parsed_object parsed;
    struct arena arena;
    bool has_failed;
    struct error error;
};

struct descent *descent_new(void)
{
    return xcalloc(1, sizeof(struct descent));
}

void descent_free(struct descent *self)
{
    if (self == NULL)
        return;
    struct map *const maps[] = {&self->points_by_uri, &self->points_by_folder, &self->certificates,
                                &self->sites,         &self->claims,           &self->revoked_sets};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    for (size_t i = 0; i < self->point_lists.count; i++)
        ARRAY_FREE(self->point_lists.items[i]);
    for (size_t i = 0; i < self->certificate_lists.count; i++)
        ARRAY_FREE(self->certificate_lists.items[i]);
    for (size_t i = 0; i < self->revoked_lists.count; i++) {
        buf_free(&self->revoked_lists.items[i]->bytes);
        map_free(&self->revoked_lists.items[i]->serials);
    }
    ARRAY_FREE(&self->points);
    ARRAY_FREE(&self->point_lists);
    ARRAY_FREE(&self->certificate_lists);
    ARRAY_FREE(&self->revoked_lists);
    buf_free(&self->bytes);
    parsed_object_free(&self->parsed);
    arena_free(&self->arena);
    free(self);
}

bool descent_check(const struct descent *self, struct error *err)
{
    if (self->has_failed)
        *err = self->error;
    return !self->has_failed;
}

static struct span key_of(const struct ca *ca)
{
    return key_id_span(&ca->authority.key.id);
}

static const struct ca *subject_of(const struct product *product)
{
    return product->kind == PRODUCT_CERTIFICATE ? product->subject : NULL;
}

static struct point *add_point(struct descent *self, const char *uri)
{
    struct points *folder = map_get(&self->points_by_folder, uri_folder(uri));
    if (folder == NULL) {
        folder = arena_alloc(&self->arena, 1, sizeof *folder);
        ARRAY_PUSH(&self->point_lists, folder);
        map_put(&self->points_by_folder, uri_folder(uri), folder);
    }
    struct point *point = arena_alloc(&self->arena, 1, sizeof *point);
    ARRAY_PUSH(folder, point);
    ARRAY_PUSH(&self->points, point);
    map_put(&self->points_by_uri, span_of_text(uri), point);
    return point;
}

static struct point *point_at(const struct descent *self, const struct file *manifest)
{
    return map_get(&self->points_by_uri, span_of_text(manifest->uri));
}

static void take_in(struct descent *self, const struct file *file)
{
    if (object_of(file)->manifest != NULL) {
        struct point *point = point_at(self, file);
        if (point == NULL)
            point = add_point(self, file->uri);
        point->manifest = (const struct issued_manifest *)file;
        point->is_published = true;
    }
    const struct ca *subject = subject_of(product_of(file));
    if (subject == NULL)
        return;
    struct file_list *list = map_get(&self->certificates, key_of(subject));
    if (list == NULL) {
        list = arena_alloc(&self->arena, 1, sizeof *list);
        ARRAY_PUSH(&self->certificate_lists, list);
        map_put(&self->certificates, key_of(subject), list);
    }
    ARRAY_PUSH(list, file);
}

static void take_out(struct descent *self, const struct file *file)
{
    if (object_of(file)->manifest != NULL)
        point_at(self, file)->is_published = false;
    const struct ca *subject = subject_of(product_of(file));
    if (subject == NULL)
        return;
    struct file_list *list = map_get(&self->certificates, key_of(subject));
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i]->uri, file->uri) == 0)
            list->items[i] = list->items[--list->count];
    }
}

static void move_to(struct descent *self, const struct step *step)
{
    SCOPED_MEMORY struct file_changes changes = {0};
    step_changes_between(self->step, step, "", &changes);
    for (size_t i = 0; i < changes.count; i++) {
        if (changes.items[i].before != NULL)
            take_out(self, changes.items[i].before);
        if (changes.items[i].after != NULL)
            take_in(self, changes.items[i].after);
    }
    self->step = step;
    self->round++;
}

void descent_seek(struct descent *self, const struct step *step)
{
    /* The baseline goes alone, as it is large and sorted already. */
    if (self->step == NULL)
        move_to(self, step_at_depth(step, 0));
    move_to(self, step);
}

/* Leaves it in `self->parsed`, which borrows from `bytes`. */
static bool read_parsed(struct descent *self, const struct product *product, struct buf *bytes)
{
    buf_clear(bytes);
    if (self->has_failed)
        return false;
    self->has_failed = !product_read_parsable(product, bytes, &self->error) ||
                       !parse_object(buf_span(bytes), &self->parsed, &self->error);
    return !self->has_failed || fail_in(&self->error, "%s", product->object.file.uri);
}

static struct span keep(struct descent *self, struct span bytes)
{
    return span_of(arena_text(&self->arena, bytes), bytes.len);
}

static const struct claims *claims_of(struct descent *self, const struct product *product)
{
    const struct span hash = digest_span(&product->object.file.hash);
    struct claims *claims = map_get(&self->claims, hash);
    if (claims != NULL)
        return claims;
    claims = arena_alloc(&self->arena, 1, sizeof *claims);
    map_put(&self->claims, hash, claims);
    if (!read_parsed(self, product, &self->bytes))
        return claims;
    claims->not_before_s = self->parsed.not_before_s;
    claims->serial = keep(self, self->parsed.serial);
    if (product->kind == PRODUCT_CERTIFICATE)
        claims->manifest_uri = keep(self, self->parsed.location);
    if (product->kind == PRODUCT_MANIFEST) {
        SCOPED(buf_free) struct buf uri = {0};
        uri_add_normal(&uri, self->parsed.issuer_location);
        claims->issuer_uri = keep(self, buf_span(&uri));
    }
    return claims;
}

static struct revoked_set *revoked_on(struct descent *self, const struct issued_crl *crl)
{
    struct revoked_set *set = map_get(&self->revoked_sets, key_of(crl->product.ca));
    if (set == NULL) {
        set = arena_alloc(&self->arena, 1, sizeof *set);
        ARRAY_PUSH(&self->revoked_lists, set);
        map_put(&self->revoked_sets, key_of(crl->product.ca), set);
    }
    if (set->crl == crl)
        return set;
    map_free(&set->serials);
    *set = (struct revoked_set){.crl = crl, .bytes = set->bytes};
    if (read_parsed(self, &crl->product, &set->bytes))
        set->entries = self->parsed.revoked;
    return set;
}

/* A long CRL is often replaced after a few questions, which cost less than its index would. */
static bool has_serial(struct revoked_set *set, struct span serial)
{
    enum { MOST_SEARCHES = 16 };
    if (set->searches++ < MOST_SEARCHES && serial.len > 0 &&
        memmem(set->entries.data, set->entries.len, serial.data, serial.len) == NULL)
        return false;
    if (set->serials.count == 0) {
        struct der_status status = {0};
        for (struct der entries = {set->entries, &status}; der_has_more(&entries);) {
            struct der entry = der_enter(&entries, DER_SEQUENCE);
            map_put(&set->serials, der_take(&entry, DER_INTEGER), set->crl);
        }
    }
    return map_get(&set->serials, serial) != NULL;
}

bool descent_is_revoked(struct descent *self, const struct issued_crl *crl,
                        const struct product *product)
{
    if (crl == NULL || product->ca != crl->product.ca || product->kind == PRODUCT_CRL)
        return false;
    struct revoked_set *set = revoked_on(self, crl);
    return set->entries.len > 0 && has_serial(set, claims_of(self, product)->serial);
}

static bool is_within_dates(struct descent *self, const struct product *product)
{
    const int64_t now_s = self->step->time_s;
    return now_s <= product->expires_s && claims_of(self, product)->not_before_s <= now_s;
}

bool descent_is_in_force(struct descent *self, const struct issued_manifest *manifest,
                         const struct product *listed)
{
    return listed->ca == manifest->product.ca && is_within_dates(self, listed) &&
           !descent_is_revoked(self, manifest->crl, listed);
}

static struct file_set certificates_of(const struct descent *self, const struct ca *ca)
{
    const struct file_list *list = map_get(&self->certificates, key_of(ca));
    return list != NULL ? file_list_view(list) : (struct file_set){0};
}

static bool names(struct descent *self, const struct file *certificate,
                  const struct issued_manifest *manifest)
{
    return span_equal(claims_of(self, product_of(certificate))->manifest_uri,
                      span_of_text(manifest->product.object.file.uri));
}

static bool is_passed_over(struct descent *self, const struct issued_manifest *manifest)
{
    const struct file_set certificates = certificates_of(self, manifest->product.ca);
    for (size_t i = 0; i < certificates.count; i++) {
        if (names(self, certificates.items[i], manifest))
            return false;
    }
    return certificates.count > 0;
}

static bool stands_as_listed(struct file_set published, const struct file *listed)
{
    return object_of(listed)->is_unpublished ||
           files_match(file_set_find(published, listed->uri), listed);
}

enum point_state descent_point_state(struct descent *self, const struct issued_manifest *manifest,
                                     struct file_set published)
{
    const int64_t now_s = self->step->time_s;
    const struct issued_crl *crl = manifest->crl;
    const struct file_set folder =
        file_set_under(published, uri_folder(manifest->product.object.file.uri));
    if (crl == NULL || !stands_as_listed(folder, &crl->product.object.file) ||
        is_passed_over(self, manifest))
        return POINT_VOID;
    if (manifest->facts.next_update_s <= now_s || crl->product.expires_s <= now_s)
        return POINT_EXPIRED;
    if (now_s < manifest->facts.this_update_s ||
        !descent_is_in_force(self, manifest, &manifest->product))
        return POINT_VOID;
    for (size_t i = 0; i < manifest->files.count; i++) {
        if (!stands_as_listed(folder, paged_at(manifest->files, i)))
            return POINT_INCOMPLETE;
    }
    return POINT_SOUND;
}

/* For a parent that has yet to be judged, it says no and notes that. */
static bool is_reached(struct descent *self, struct point *parent)
{
    if (parent->round == self->round)
        return parent->is_reached;
    self->unjudged = parent;
    return false;
}

/* Whether a reached manifest lists a certificate for a CA. One that was never seen may be it. */
static bool lists(struct descent *self, const struct issued_manifest *parent, const char *uri,
                  const struct ca *ca)
{
    const struct product *listed = product_of(paged_find(parent->files, uri));
    if (listed == NULL)
        return false;
    if (self->published != NULL)
        listed = product_of(file_set_find(*self->published, uri));
    if (listed->kind == PRODUCT_ABSENT)
        return true;
    const struct ca *subject = subject_of(listed);
    if (subject == NULL || !span_equal(key_of(subject), key_of(ca)))
        return self->published == NULL && certificates_of(self, ca).count == 0;
    return descent_is_in_force(self, parent, listed);
}

enum verdict { CERTIFIED, DISOWNED, PARENT_UNSEEN };

/* What the manifests in the folder of a CA's certificate say of it. */
static enum verdict ask_parents(struct descent *self, const char *uri, const struct ca *ca)
{
    const struct points *folder = map_get(&self->points_by_folder, uri_folder(uri));
    enum verdict verdict = PARENT_UNSEEN;
    for (size_t i = 0; folder != NULL && i < folder->count; i++) {
        struct point *parent = folder->items[i];
        if (parent->manifest->product.ca == ca)
            continue;
        if (parent->is_published && is_reached(self, parent) &&
            lists(self, parent->manifest, uri, ca))
            return CERTIFIED;
        verdict = DISOWNED;
    }
    return verdict;
}

/* Clients fetch the second tree of Parallel Publication, but no locator leads to it. */
static bool is_beyond_locators(const struct descent *self, const struct ca *ca)
{
    return self->published != NULL && ca_is_twin(ca);
}

static bool certificate_holds(struct descent *self, const struct product *certificate)
{
    if (is_beyond_locators(self, certificate->ca))
        return false;
    if (certificate->ca == certificate->subject)
        return is_within_dates(self, certificate);
    const enum verdict verdict =
        ask_parents(self, certificate->object.file.uri, certificate->subject);
    if (verdict != PARENT_UNSEEN)
        return verdict == CERTIFIED;
    if (self->published == NULL)
        return true;
    /* An issuer that is itself certified here should have had a manifest. */
    return certificates_of(self, certificate->ca).count == 0 && is_within_dates(self, certificate);
}

static bool is_certified(struct descent *self, const struct point *point)
{
    const struct ca *ca = point->manifest->product.ca;
    const struct file_set certificates = certificates_of(self, ca);
    for (size_t i = 0; i < certificates.count; i++) {
        if (names(self, certificates.items[i], point->manifest) &&
            certificate_holds(self, product_of(certificates.items[i])))
            return true;
    }
    if (certificates.count > 0 || !point->is_published || is_beyond_locators(self, ca))
        return false;
    if (!ca->is_real)
        return ca->parent == NO_CA;
    const struct span uri = claims_of(self, &point->manifest->product)->issuer_uri;
    return uri.len == 0 || ask_parents(self, (const char *)uri.data, ca) != DISOWNED;
}

static bool judge(struct descent *self, const struct point *point)
{
    if (!is_certified(self, point))
        return false;
    return self->published == NULL ||
           descent_point_state(self, point->manifest, *self->published) == POINT_SOUND;
}

/* Judges a point after those above it. CAs that only certify each other are not reached. */
static bool ask(struct descent *self, struct point *point, const struct file_set *published)
{
    SCOPED_MEMORY struct points waiting = {0};
    self->round += self->was_strict != (published != NULL);
    self->was_strict = published != NULL;
    self->published = published;
    self->unjudged = point->round != self->round ? point : NULL;
    while (self->unjudged != NULL || waiting.count > 0) {
        if (self->unjudged != NULL) {
            self->unjudged->round = self->round;
            self->unjudged->is_reached = false;
            ARRAY_PUSH(&waiting, self->unjudged);
        }
        struct point *next = waiting.items[waiting.count - 1];
        self->unjudged = NULL;
        next->is_reached = judge(self, next);
        waiting.count -= self->unjudged == NULL;
    }
    self->published = NULL;
    return point->is_reached;
}

bool descent_accepts(struct descent *self, const struct issued_manifest *manifest,
                     struct file_set published)
{
    return ask(self, point_at(self, &manifest->product.object.file), &published);
}

static struct points *points_in(struct descent *self, const struct location *location)
{
    struct site *site = map_get(&self->sites, span_of(&location, sizeof location));
    if (site == NULL) {
        site = arena_alloc(&self->arena, 1, sizeof *site);
        site->location = location;
        ARRAY_PUSH(&self->point_lists, &site->points);
        map_put(&self->sites, span_of(&site->location, sizeof site->location), site);
    }
    for (; site->sorted_out < self->points.count; site->sorted_out++) {
        struct point *point = self->points.items[site->sorted_out];
        if (location_has(location, &point->manifest->product.object.file))
            ARRAY_PUSH(&site->points, point);
    }
    return &site->points;
}

bool descent_leads_to(struct descent *self, const struct location *location)
{
    struct points *points = points_in(self, location);
    for (size_t i = 0; i < points->count; i++) {
        struct point *point = points->items[i];
        if (!ask(self, point, NULL))
            continue;
        /* It will most likely do next time too. */
        points->items[i] = points->items[0];
        points->items[0] = point;
        return true;
    }
    return points->count == 0;
}
