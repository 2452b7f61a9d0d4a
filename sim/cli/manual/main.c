/*
 * write_manual TEMPLATE OUTPUT, which the build runs. It copies the template, and puts a generated
 * part in place of each line that names one, as in {{options}}.
 */
#include "base/fs.h"
#include "sim/cli/cli.h"
#include "sim/cli/manual/manual.h"

static const struct {
    const char *marker;
    void (*add)(struct buf *out);
} parts[] = {
    {"{{synopsis}}", man_add_synopsis},
    {"{{commands}}", man_add_commands},
    {"{{options}}", man_add_options},
    {"{{tables}}", completion_add_tables},
    {"{{option-reference}}", reference_add_options},
    {"{{profile-keys}}", reference_add_profile_keys},
    {"{{workload-keys}}", reference_add_workload_keys},
    {"{{protocol-keys}}", reference_add_protocol_keys},
    {"{{host-keys}}", reference_add_host_keys},
    {"{{result-tables}}", reference_add_tables},
    {"{{fields}}", reference_add_fields},
    {"{{causes}}", reference_add_causes},
};

static bool holds(struct span line, const char *text)
{
    return memmem(line.data, line.len, text, strlen(text)) != NULL;
}

static bool add_line(struct buf *out, struct span line, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (holds(line, parts[i].marker)) {
            parts[i].add(out);
            return true;
        }
    }
    buf_add(out, line);
    buf_add_byte(out, '\n');
    return !holds(line, "{{") || fail(err, "no such part: %.*s", SPAN_ARGS(line));
}

static bool fill_template(const char *from, const char *to, struct error *err)
{
    struct buf template = {0};
    struct buf out = {0};
    bool ok = fs_read(from, sink_into(&template), err);
    for (struct span rest = buf_span(&template); ok && rest.len > 0;)
        ok = add_line(&out, span_take_until(&rest, '\n'), err) || fail_in(err, "%s", from);
    ok = ok && fs_write(to, buf_span(&out), err);
    buf_free(&template);
    buf_free(&out);
    return ok;
}

int main(int argc, char **argv)
{
    struct error err = {"usage: write_manual TEMPLATE OUTPUT"};
    if (argc == 3 && fill_template(argv[1], argv[2], &err))
        return EXIT_DONE;
    print_notice("", err.message);
    return argc == 3 ? EXIT_RUN_FAILED : EXIT_BAD_INPUT;
}
