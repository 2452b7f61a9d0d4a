#include "sim/cli/cli.h"

#include <unistd.h>

#include "base/fs.h"
#include "base/text.h"
#include "sim/report/output/render.h"

bool print_text(struct buf *text, struct error *err)
{
    const bool ok = fs_write_all_or_none(STDOUT_FILENO, buf_span(text), err);
    buf_free(text);
    return ok || fail_in(err, "standard output");
}

bool print_sheet(const struct settings *settings, const struct sheet *sheet, struct error *err)
{
    struct buf text = {0};
    render_sheet(&text, settings_format(settings), sheet);
    return print_text(&text, err);
}

void print_notice(const char *label, const char *message)
{
    struct buf line = {0};
    struct error unreportable;
    buf_printf(&line, "rpkisim: %s", label);
    text_add_printable(&line, span_of_text(message));
    buf_add_byte(&line, '\n');
    (void)fs_write_all(STDERR_FILENO, buf_span(&line), &unreportable);
    buf_free(&line);
}

static void warn(void *context, const char *message)
{
    (void)context;
    print_notice("warning: ", message);
}

struct warner stderr_warner(void)
{
    return (struct warner){warn, NULL};
}
