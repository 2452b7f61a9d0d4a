#include "protocols/http/publisher.h"

struct object_stream {
    struct stream stream;
    struct buf chunk;
    size_t next;
    size_t count;
    const struct file *objects[];
};

static bool objects_next(struct stream *stream, struct span *chunk, struct error *err)
{
    enum { CHUNK_BYTES = 32 << 10 };
    struct object_stream *self = (struct object_stream *)stream;
    buf_clear(&self->chunk);
    while (self->next < self->count && self->chunk.len < CHUNK_BYTES) {
        if (!object_read(self->objects[self->next++], &self->chunk, err))
            return false;
    }
    *chunk = buf_span(&self->chunk);
    return true;
}

static void objects_close(struct stream *stream)
{
    buf_free(&((struct object_stream *)stream)->chunk);
    free(stream);
}

struct stream *stream_of_objects(struct file_set objects)
{
    struct object_stream *self = xmalloc(sizeof *self + objects.count * sizeof *self->objects);
    *self = (struct object_stream){.stream = {objects_next, objects_close}, .count = objects.count};
    for (size_t i = 0; i < objects.count; i++)
        self->objects[i] = objects.items[i];
    return &self->stream;
}

struct resource resource_of_file(const struct file *file, const char *media_type)
{
    if (file == NULL)
        return (struct resource){0};
    return (struct resource){.body = stream_of_objects((struct file_set){&file, 1}),
                             .size = file->size,
                             .id = file->hash,
                             .media_type = media_type,
                             .modified_s = file->mtime_s};
}

bool path_visit(struct path_visitor visitor, struct buf *path, struct error *err)
{
    const bool ok = visitor.visit(visitor.context, buf_text(path), err);
    buf_clear(path);
    return ok;
}
