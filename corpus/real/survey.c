#include "corpus/real/survey.h"

#include "base/text.h"
#include "corpus/catalogue/uri.h"
#include "corpus/design/design.h"
#include "corpus/real/import.h"

static struct span issuer_of(const struct file *manifest)
{
    return key_id_span(&object_of(manifest)->manifest->issuer);
}

void current_manifests(struct file_set files, int64_t time_s, struct file_list *out)
{
    SCOPED(map_free) struct map newest = {0};
    out->count = 0;
    for (size_t i = 0; i < files.count; i++) {
        const struct file *file = files.items[i];
        /* The files lie all over memory, and so do their facts. */
        __builtin_prefetch(&object_of(files.items[MIN_OF(i + 16, files.count - 1)])->manifest);
        __builtin_prefetch(object_of(files.items[MIN_OF(i + 8, files.count - 1)])->manifest);
        if (object_of(file)->manifest == NULL)
            continue;
        const struct file *rival = map_get(&newest, issuer_of(file));
        if (rival != NULL && !manifest_outranks(file, rival, time_s))
            continue;
        map_put(&newest, issuer_of(file), file);
        ARRAY_PUSH(out, file);
    }
    const bool has_rivals = newest.count < out->count;
    size_t kept = 0;
    for (size_t i = 0; i < out->count; i++) {
        const struct file *file = out->items[i];
        if (time_s < object_of(file)->manifest->next_update_s &&
            (!has_rivals || map_get(&newest, issuer_of(file)) == file))
            out->items[kept++] = file;
    }
    out->count = kept;
}

static bool reach_manifest(struct file_set files, const struct file *manifest, struct reach *reach,
                           struct error *err)
{
    SCOPED(buf_free) struct buf bytes = {0};
    SCOPED(buf_free) struct buf uri = {0};
    SCOPED(parsed_manifest_free) struct parsed_manifest parsed = {0};
    const struct file_set folder = file_set_under(files, uri_folder(manifest->uri));
    ARRAY_PUSH(&reach->reached, manifest);
    if (!object_read(manifest, &bytes, err) ||
        !design_parse_manifest(buf_span(&bytes), &parsed, err))
        return false;
    for (size_t i = 0; i < parsed.entries.count; i++) {
        const struct manifest_entry *entry = &parsed.entries.items[i];
        buf_clear(&uri);
        buf_add(&uri, uri_folder(manifest->uri));
        buf_add(&uri, entry->name);
        const struct file *file = file_set_find(folder, buf_text(&uri));
        if (file != NULL && digest_equal(&file->hash, &entry->hash)) {
            ARRAY_PUSH(&reach->reached, file);
            continue;
        }
        const struct file absent = {.uri = arena_text(&reach->arena, buf_span(&uri)),
                                    .hash = entry->hash};
        ARRAY_PUSH(&reach->missing, arena_copy(&reach->arena, &absent, 1, sizeof absent));
    }
    return true;
}

bool reach_find(struct file_set files, int64_t time_s, struct reach *reach, struct error *err)
{
    SCOPED_MEMORY struct file_list manifests = {0};
    current_manifests(files, time_s, &manifests);
    for (size_t i = 0; i < manifests.count; i++) {
        if (!reach_manifest(files, manifests.items[i], reach, err))
            return false;
    }

    /* Two manifests in one folder may list the same file. */
    struct file_list *reached = &reach->reached;
    file_list_sort(reached);
    size_t kept = 0;
    for (size_t i = 0; i < reached->count; i++) {
        if (kept == 0 || reached->items[kept - 1] != reached->items[i])
            reached->items[kept++] = reached->items[i];
    }
    reached->count = kept;
    file_list_sort(&reach->missing);
    return true;
}

void reach_free(struct reach *reach)
{
    ARRAY_FREE(&reach->reached);
    ARRAY_FREE(&reach->missing);
    arena_free(&reach->arena);
}

static void count_file(const struct file *file, struct survey *survey)
{
    const enum object_type type = object_type_of(file->uri);
    survey->objects++;
    survey->bytes += file->size;
    survey->objects_by_type[type]++;
    survey->bytes_by_type[type] += file->size;
}

static void survey_oddity(const struct file *file, struct span bytes,
                          struct parsed_manifest *manifest, struct survey *survey)
{
    const enum object_type type = object_type_of(file->uri);
    const struct parsed_object *parsed = &manifest->object;
    const bool is_doubtful = type == OBJECT_MANIFEST && object_of(file)->manifest == NULL;
    struct error reason;
    if (bytes.len == 0) {
        survey->empty++;
    } else if (is_doubtful ? !parse_manifest(bytes, manifest, &reason)
                           : !parse_object(bytes, &manifest->object, &reason)) {
        survey->unparsed++;
        if (is_doubtful && survey->refused_manifest == NULL) {
            survey->refused_manifest = file;
            survey->refusal = reason;
        }
    } else {
        survey->ber += parsed->is_ber;
        if (parsed->type == OBJECT_MANIFEST && text_is_printable(parsed->location) &&
            !span_equal(parsed->location, span_of_text(file->uri)) &&
            survey->misplaced_manifests++ == 0) {
            survey->misplaced = file;
            text_copy(survey->misplaced_location, sizeof survey->misplaced_location,
                      parsed->location);
        }
    }
}

bool survey_take(struct file_set files, int64_t time_s, struct survey *survey, struct error *err)
{
    enum { ERIK_LEAST_MANIFEST_BYTES = 1000 };
    *survey = (struct survey){0};
    SCOPED(buf_free) struct buf bytes = {0};
    SCOPED(parsed_manifest_free) struct parsed_manifest parsed = {0};
    for (size_t i = 0; i < files.count; i++) {
        count_file(files.items[i], survey);
        if (!imported_is_ordinary(files.items[i])) {
            buf_clear(&bytes);
            if (!object_read(files.items[i], &bytes, err))
                return false;
            survey_oddity(files.items[i], buf_span(&bytes), &parsed, survey);
        }
        const struct manifest_facts *manifest = object_of(files.items[i])->manifest;
        if (manifest != NULL && manifest->this_update_s > time_s &&
            survey->early_manifests++ < COUNT_OF(survey->first_early))
            survey->first_early[survey->early_manifests - 1] = files.items[i];
        survey->expired_manifests += manifest != NULL && manifest->next_update_s <= time_s;
    }

    SCOPED(reach_free) struct reach reach = {0};
    SCOPED_MEMORY struct file_list manifests = {0};
    if (!reach_find(files, time_s, &reach, err))
        return false;
    current_manifests(files, time_s, &manifests);
    survey->unlisted = files.count - reach.reached.count;
    survey->missing = reach.missing.count;
    survey->current_manifests = manifests.count;
    for (size_t i = 0; i < manifests.count; i++)
        survey->small_manifests += manifests.items[i]->size < ERIK_LEAST_MANIFEST_BYTES;
    return true;
}
