#include "sim/tools/fit/manifest_list.h"

#include "base/rng.h"
#include "base/text.h"
#include "corpus/catalogue/uri.h"

enum { TYPE_BITS = 3, TYPE_MASK = (1 << TYPE_BITS) - 1 };

struct listed_file {
    uint64_t name; /* a hash, with the object's type in its lowest bits */
    uint64_t hash;
};

/* In the order of `name`. */
struct listed_files {
    ARRAY_MEMBERS(struct listed_file);
};

static int compare_names(const void *left, const void *right)
{
    const struct listed_file *a = left;
    const struct listed_file *b = right;
    return a->name != b->name ? ORDER_OF(a->name, b->name) : ORDER_OF(a->hash, b->hash);
}

static uint64_t listed_name(const char *name)
{
    return rng_entity(span_of_text(name)) << TYPE_BITS | object_type_of(name);
}

bool manifest_list_keep(struct spool *lists, const struct parsed_manifest *manifest,
                        struct issue *issue, struct error *err)
{
    SCOPED_MEMORY struct listed_files files = {0};
    ARRAY_RESERVE(&files, manifest->entries.count);
    for (size_t i = 0; i < manifest->entries.count; i++) {
        const struct manifest_entry *entry = &manifest->entries.items[i];
        char name[URI_MAX_SEGMENT_BYTES + 1];
        text_copy(name, sizeof name, entry->name);
        const enum object_type type = object_type_of(name);
        files.items[files.count++] =
            (struct listed_file){listed_name(name), short_hash(&entry->hash)};
        issue->roas += type == OBJECT_ROA;
        issue->certificates += type == OBJECT_CERTIFICATE;
    }
    ARRAY_SORT(&files, compare_names);
    issue->files = (uint32_t)files.count;
    issue->has_list = spool_open(lists, err) &&
                      spool_put(lists, span_of(files.items, files.count * sizeof *files.items),
                                &issue->list_offset, err);
    return issue->has_list;
}

static bool load(const struct spool *lists, const struct issue *issue, struct listed_files *files,
                 struct error *err)
{
    struct buf bytes = {0};
    const size_t count = issue != NULL ? issue->files : 0;
    const bool ok = count == 0 ||
                    spool_get(lists, issue->list_offset, count * sizeof *files->items, &bytes, err);
    /* The array takes the buffer's memory over. */
    *files = (struct listed_files){.items = (void *)bytes.data, .count = ok ? count : 0};
    return ok;
}

bool manifest_list_diff(const struct spool *lists, const struct issue *before,
                        const struct issue *after, struct change_counts *changes, struct error *err)
{
    SCOPED_MEMORY struct listed_files earlier = {0};
    SCOPED_MEMORY struct listed_files later = {0};
    if (!load(lists, before, &earlier, err) || !load(lists, after, &later, err))
        return false;
    for (size_t i = 0, j = 0; i < earlier.count || j < later.count;) {
        const bool was_there =
            i < earlier.count && (j == later.count || earlier.items[i].name <= later.items[j].name);
        const bool is_there =
            !was_there || (j < later.count && earlier.items[i].name == later.items[j].name);
        const uint64_t name = was_there ? earlier.items[i].name : later.items[j].name;
        if (!was_there || !is_there || earlier.items[i].hash != later.items[j].hash)
            changes_count(changes, (enum object_type)(name & TYPE_MASK), was_there, is_there);
        i += was_there;
        j += is_there;
    }
    return true;
}

bool manifest_list_has(const struct spool *lists, const struct issue *issue, const char *name,
                       bool *is_listed, struct error *err)
{
    SCOPED_MEMORY struct listed_files files = {0};
    const uint64_t wanted = listed_name(name);
    const bool ok = load(lists, issue, &files, err);
    *is_listed = false;
    for (size_t i = 0; i < files.count; i++)
        *is_listed |= files.items[i].name == wanted;
    return ok;
}

bool manifest_list_count_spooled(const struct evidence *evidence, const struct issue *before,
                                 const struct issue *after, uint64_t *count, struct error *err)
{
    SCOPED_MEMORY struct listed_files earlier = {0};
    SCOPED_MEMORY struct listed_files later = {0};
    if (!load(&evidence->lists, before, &earlier, err) ||
        !load(&evidence->lists, after, &later, err))
        return false;
    for (size_t i = 0; i < later.count; i++) {
        const struct listed_file *file = &later.items[i];
        if (earlier.count > 0 &&
            bsearch(file, earlier.items, earlier.count, sizeof *file, compare_names) != NULL)
            continue;
        *count += map_get(&evidence->spooled_roas, span_of(&file->hash, sizeof file->hash)) != NULL;
    }
    return true;
}
