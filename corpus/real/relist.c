#include "corpus/real/relist.h"

struct overwrite {
    size_t offset;
    const struct digest *hash;
};

struct relisted {
    struct object object;
    const struct file *original;
    const struct overwrite *overwrites;
    size_t count;
};

static void overwrite_hashes(const struct relisted *self, uint8_t *bytes)
{
    for (size_t i = 0; i < self->count; i++)
        memcpy(bytes + self->overwrites[i].offset, self->overwrites[i].hash->bytes, DIGEST_BYTES);
}

static bool render_relisted(const struct object *object, struct buf *out, struct error *err)
{
    const struct relisted *self = (const struct relisted *)object;
    const size_t start = out->len;
    if (!object_read(self->original, out, err))
        return false;
    overwrite_hashes(self, out->data + start);
    return true;
}

const struct file *relisted_manifest(struct arena *arena, const struct file *manifest,
                                     struct buf *bytes, const struct relistings *changes)
{
    struct overwrite *overwrites = arena_alloc(arena, changes->count, sizeof *overwrites);
    struct relisted *self = arena_alloc(arena, 1, sizeof *self);
    *self = (struct relisted){
        .object = *object_of(manifest), .original = manifest, .overwrites = overwrites};
    size_t offset = 0;
    for (size_t i = 0; i < changes->count; i++) {
        const uint8_t *found = memmem(bytes->data + offset, bytes->len - offset,
                                      changes->items[i].listed->bytes, DIGEST_BYTES);
        /* BER may break the content within a hash. That file then counts as missing. */
        if (found == NULL)
            continue;
        offset = (size_t)(found - bytes->data);
        overwrites[self->count++] = (struct overwrite){offset, &changes->items[i].file->hash};
        offset += DIGEST_BYTES;
    }
    overwrite_hashes(self, bytes->data);
    self->object.file.hash = digest_of(buf_span(bytes));
    self->object.render = render_relisted;
    return &self->object.file;
}
