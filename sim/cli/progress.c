#include "sim/cli/progress.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/units.h"
#include "sim/input/input.h"

#define WIPE_LINE "\r\x1b[K"

static void show(struct span text)
{
    struct error of_no_consequence;
    fs_write_all(STDERR_FILENO, text, &of_no_consequence);
}

static void draw(struct progress *progress, int64_t now_ns)
{
    enum { WIDTH = 24 };
    const size_t filled = progress->done * WIDTH / progress->total;
    struct buf line = {0};
    buf_add_text(&line, WIPE_LINE "[");
    buf_add_repeated(&line, '#', filled);
    buf_add_repeated(&line, '.', WIDTH - filled);
    buf_printf(&line, "] %s of %s cases", format_count(progress->done).text,
               format_count(progress->total).text);
    if (progress->done > 0) {
        const int64_t left_s = (now_ns - progress->started_ns) / (int64_t)progress->done *
                                   (int64_t)(progress->total - progress->done) / NS_PER_S +
                               1;
        buf_printf(&line, ", about %d:%02d left", (int)(left_s / 60), (int)(left_s % 60));
    }
    show(buf_span(&line));
    buf_free(&line);
    progress->drawn_ns = now_ns;
}

struct progress progress_start(size_t total)
{
    struct progress progress = {.is_shown = total > 0 && isatty(STDERR_FILENO),
                                .total = total,
                                .started_ns = clock_ns(CLOCK_MONOTONIC)};
    if (progress.is_shown)
        draw(&progress, progress.started_ns);
    return progress;
}

void progress_step(struct progress *progress)
{
    const int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    if (++progress->done == 1 || now_ns - progress->drawn_ns > 100 * NS_PER_MS) {
        if (progress->is_shown)
            draw(progress, now_ns);
    }
}

void progress_end(const struct progress *progress)
{
    if (progress->is_shown)
        show(SPAN(WIPE_LINE));
}

void progress_show_reading(const struct input_progress *progress)
{
    if (!isatty(STDERR_FILENO))
        return;
    SCOPED(buf_free) struct buf line = {0};
    buf_add_text(&line, WIPE_LINE);
    /* The cursor goes back, so that a warning, which is longer, takes the line over. */
    if (progress != NULL)
        buf_printf(&line, "reading %s of %s: %s files\r", format_count(progress->part + 1).text,
                   format_count(progress->parts).text, format_count(progress->files).text);
    show(buf_span(&line));
}
