#include "corpus/real/absence.h"

#include "corpus/catalogue/uri.h"
#include "corpus/format/parse.h"

struct filling {
    struct file_set before;
    struct file_set cache;
    bool is_snapshot;
    struct absences *absences;
    struct file_list carried;
    struct map carried_by_uri;
    struct file_list pending;  /* manifests and certificates that are yet to be followed */
    struct map parent_folders; /* of the manifests that have been */
    struct parsed_manifest parsed;
    struct buf bytes;
    struct buf uri;
};

static void filling_free(struct filling *self)
{
    ARRAY_FREE(&self->carried);
    map_free(&self->carried_by_uri);
    ARRAY_FREE(&self->pending);
    map_free(&self->parent_folders);
    parsed_manifest_free(&self->parsed);
    buf_free(&self->bytes);
    buf_free(&self->uri);
}

static const struct file *find(struct filling *self, struct file_set files, struct span start,
                               struct span end)
{
    buf_clear(&self->uri);
    buf_add(&self->uri, start);
    buf_add(&self->uri, end);
    return file_set_find(files, buf_text(&self->uri));
}

static bool is_absent(const struct filling *self, const struct file *file)
{
    return file_set_find(self->cache, file->uri) == NULL &&
           map_get(&self->carried_by_uri, span_of_text(file->uri)) == NULL;
}

static bool holds_host(struct file_set files, const char *uri)
{
    const char *slash = strchr(uri_cache_path(uri), '/');
    return file_set_under(files, span_of(uri, (size_t)(slash + 1 - uri))).count > 0;
}

static void carry(struct filling *self, const struct file *file)
{
    if (!is_absent(self, file) || (self->is_snapshot && holds_host(self->cache, file->uri)))
        return;
    const bool is_manifest = object_of(file)->manifest != NULL;
    map_put(&self->carried_by_uri, span_of_text(file->uri), file);
    ARRAY_PUSH(&self->carried, file);
    self->absences->carried_cas += is_manifest;
    if (is_manifest || object_type_of(file->uri) == OBJECT_CERTIFICATE)
        ARRAY_PUSH(&self->pending, file);
}

static bool read_bytes(struct filling *self, const struct file *file, struct error *err)
{
    buf_clear(&self->bytes);
    return object_read(file, &self->bytes, err);
}

static bool read_manifest(struct filling *self, const struct file *file, struct error *err)
{
    return read_bytes(self, file, err) &&
           parse_manifest(buf_span(&self->bytes), &self->parsed, err);
}

/* Of the manifest that was read last, in the state before; or NULL. */
static const struct file *find_certificate(struct filling *self)
{
    return find(self, self->before, self->parsed.object.issuer_location, SPAN(""));
}

static bool follow_manifest(struct filling *self, const struct file *manifest, struct error *err)
{
    if (!read_manifest(self, manifest, err))
        return false;
    const struct file *certificate = find_certificate(self);
    if (certificate != NULL) {
        map_put(&self->parent_folders, uri_folder(certificate->uri), certificate);
        self->absences->late_cas +=
            !self->is_snapshot &&
            file_set_under(self->before, uri_folder(manifest->uri)).count == 0;
    }
    for (size_t i = 0; i < self->parsed.entries.count; i++) {
        const struct manifest_entry *entry = &self->parsed.entries.items[i];
        const struct file *file = find(self, self->cache, uri_folder(manifest->uri), entry->name);
        if (file != NULL && object_type_of(file->uri) == OBJECT_CERTIFICATE)
            ARRAY_PUSH(&self->pending, file);
        if (file != NULL)
            continue;
        file = find(self, self->before, uri_folder(manifest->uri), entry->name);
        if (file != NULL && digest_equal(&file->hash, &entry->hash))
            carry(self, file);
    }
    return true;
}

static bool follow_certificate(struct filling *self, const struct file *certificate,
                               struct error *err)
{
    struct parsed_object *parsed = &self->parsed.object;
    struct error ignored;
    if (!read_bytes(self, certificate, err))
        return false;
    if (!parse_object(buf_span(&self->bytes), parsed, &ignored))
        return true;
    const struct file *named = find(self, self->before, parsed->location, SPAN(""));
    if (named != NULL && object_of(named)->manifest != NULL)
        carry(self, named);
    return true;
}

static bool follow_pending(struct filling *self, struct error *err)
{
    while (self->pending.count > 0) {
        const struct file *file = self->pending.items[--self->pending.count];
        const bool ok = object_of(file)->manifest != NULL ? follow_manifest(self, file, err)
                                                          : follow_certificate(self, file, err);
        if (!ok)
            return false;
    }
    return true;
}

static bool holds_manifest_beside(struct file_set files, const struct file *file)
{
    const struct span folder = uri_folder(file->uri);
    const struct file_set under = file_set_under(files, folder);
    for (size_t i = 0; i < under.count; i++) {
        const struct file *other = under.items[i];
        if (object_of(other)->manifest != NULL && uri_folder(other->uri).len == folder.len)
            return true;
    }
    return false;
}

/* Carries an absent manifest that no parent speaks for. */
static bool carry_if_top(struct filling *self, const struct file *manifest, struct error *err)
{
    const bool has_child = map_get(&self->parent_folders, uri_folder(manifest->uri)) != NULL;
    if (holds_manifest_beside(self->cache, manifest))
        return true;
    if (!has_child && holds_host(self->cache, manifest->uri))
        return true;
    if (!read_manifest(self, manifest, err))
        return false;
    const struct file *certificate = find_certificate(self);
    if (certificate == NULL || !holds_manifest_beside(self->before, certificate))
        carry(self, manifest);
    return follow_pending(self, err);
}

bool absence_fill(struct file_set before, struct file_list *cache, bool is_snapshot,
                  struct absences *absences, struct error *err)
{
    SCOPED(filling_free)
    struct filling self = {.before = before,
                           .cache = file_list_view(cache),
                           .is_snapshot = is_snapshot,
                           .absences = absences};
    /* An empty cache is a mistake, for the caller to refuse. */
    if (before.count == 0 || cache->count == 0)
        return true;
    for (size_t i = 0; i < cache->count; i++) {
        if (object_of(cache->items[i])->manifest != NULL)
            ARRAY_PUSH(&self.pending, cache->items[i]);
    }
    if (!follow_pending(&self, err))
        return false;
    for (size_t i = 0; i < before.count; i++) {
        const struct file *file = before.items[i];
        if (object_of(file)->manifest != NULL && is_absent(&self, file) &&
            !carry_if_top(&self, file, err))
            return false;
    }
    absences->carried_files = self.carried.count;
    for (size_t i = 0; i < self.carried.count; i++)
        ARRAY_PUSH(cache, self.carried.items[i]);
    return true;
}
