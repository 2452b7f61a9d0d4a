#include "sim/results/report_files.h"

#include <fnmatch.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/fs.h"
#include "base/text.h"

void report_files_add(struct report_files *files, const char *subfolder, const char *name,
                      const char *suffix, struct buf *content)
{
    if (content->len == 0)
        return;
    struct report_file file = {.content = *content};
    buf_printf(&file.name, "%s%s%s", subfolder, name, suffix);
    ARRAY_PUSH(files, file);
    *content = (struct buf){0};
}

static bool write_files(struct report_files *files, const char *folder, struct arena *paths,
                        struct error *err)
{
    struct buf list = {0};
    for (size_t i = 0; i < files->count; i++)
        buf_printf(&list, "%s\n", buf_text(&files->items[i].name));
    /* The list first, so that an interruption leaves no file that it lacks. */
    const bool is_listed =
        fs_write(arena_printf(paths, "%s/" RESULTS_REPORT_LIST, folder), buf_span(&list), err);
    buf_free(&list);
    if (!is_listed)
        return false;
    for (size_t i = 0; i < files->count; i++) {
        struct report_file *file = &files->items[i];
        const char *path = arena_printf(paths, "%s/%s", folder, buf_text(&file->name));
        if (!fs_write(path, buf_span(&file->content), err))
            return false;
    }
    return true;
}

bool report_files_write(struct report_files *files, const char *folder, struct error *err)
{
    struct arena paths = {0};
    const bool ok = write_files(files, folder, &paths, err);
    arena_free(&paths);
    return ok;
}

void report_files_free(struct report_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        buf_free(&files->items[i].name);
        buf_free(&files->items[i].content);
    }
    ARRAY_FREE(files);
}

/* Whatever a list says, only names that a report could have are removed. */
static bool is_own_name(const char *name)
{
    return strcmp(name, "repositories.csv") == 0 || strcmp(name, "method.txt") == 0 ||
           fnmatch(RESULTS_CHARTS "/[a-z]*", name, FNM_PATHNAME) == 0 ||
           fnmatch(RESULTS_TABLES "/[a-z]*", name, FNM_PATHNAME) == 0;
}

static bool remove_listed(const char *folder, struct buf *list, struct arena *paths,
                          struct error *err)
{
    const char *list_path = arena_printf(paths, "%s/" RESULTS_REPORT_LIST, folder);
    if (access(list_path, F_OK) == 0 && !fs_read(list_path, sink_into(list), err))
        return false;
    for (struct span rest = buf_span(list); rest.len > 0;) {
        const char *name = arena_text(paths, text_trim(span_take_until(&rest, '\n')));
        if (is_own_name(name) && !fs_remove_tree(arena_printf(paths, "%s/%s", folder, name), err))
            return false;
    }
    return fs_remove_tree(list_path, err);
}

bool report_files_remove(const char *folder, struct error *err)
{
    struct arena paths = {0};
    struct buf list = {0};
    const bool ok = remove_listed(folder, &list, &paths, err);
    buf_free(&list);
    arena_free(&paths);
    return ok;
}
