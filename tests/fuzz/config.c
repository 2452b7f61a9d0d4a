/* As far as `run --dry-run` goes; and the config that a run would save must be readable. */
#include "tests/fuzz/targets.h"

#include <unistd.h>

#include "sim/config/cell_check.h"
#include "sim/config/config.h"
#include "tests/fuzz/expect.h"
#include "tests/fuzz/memory_file.h"

/* A larger matrix runs the same code, only for longer. */
enum { MOST_CELLS = 200 };

static bool read_config(struct span text, struct settings *settings, struct error *err)
{
    const struct memory_file file = memory_file_with(text);
    const bool ok = config_read(file.path, settings, err);

    close(file.fd);
    return ok;
}

static bool is_small(const struct settings *settings)
{
    size_t cells = 1;
    for (enum option_id id = 0; id < OPTION_COUNT && cells <= MOST_CELLS; id++)
        cells *= MAX_OF(settings->of[id].values.count, (size_t)1);
    return cells <= MOST_CELLS;
}

static void check_saved(const struct settings *settings, const struct matrix *matrix)
{
    struct settings again = {.command = COMMAND_RUN};
    struct buf saved = {0};
    struct error err;
    if (config_add(&saved, settings, matrix, &err))
        EXPECT_OK(read_config(buf_span(&saved), &again, &err), &err);
    settings_free(&again);
    buf_free(&saved);
}

void fuzz_config(struct span input)
{
    struct settings settings = {.command = COMMAND_RUN};
    struct matrix matrix = {0};
    struct error err;
    /* Resolving `from` would read whatever path the input names. */
    bool ok = read_config(input, &settings, &err) && settings.of[OPTION_FROM].values.count == 0 &&
              settings_resolve(&settings, &err) && is_small(&settings) &&
              matrix_expand(&settings, &matrix, &err);
    for (size_t i = 0; ok && i < matrix.cells.count; i++)
        ok = cell_check(&matrix.cells.items[i], &err);
    if (ok)
        check_saved(&settings, &matrix);
    matrix_free(&matrix);
    settings_free(&settings);
}
