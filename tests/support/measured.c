#include "tests/support/measured.h"

struct measured_run measure(const char *arguments)
{
    static json_t *records;
    const struct outcome outcome =
        run_program(text("rpkisim measure --format jsonl %s", arguments));
    if (outcome.status == 2 && strstr(outcome.errors, "user namespaces") != NULL)
        skip_because("this user may not make network namespaces");
    json_decref(records);
    records = json_array();
    for (const char *line = outcome.out; *line != '\0'; line = strchr(line, '\n') + 1)
        assert_int_equal(
            json_array_append_new(records, json_loads(line, JSON_DISABLE_EOF_CHECK, NULL)), 0);
    return (struct measured_run){outcome, records};
}

const json_t *measure_one(const char *arguments, int status)
{
    const struct measured_run run = measure(arguments);
    CHECK(run.outcome.status == status && json_array_size(run.records) == 1, "%s: exit %d: %s%s",
          arguments, run.outcome.status, run.outcome.errors, run.outcome.out);
    return json_array_get(run.records, 0);
}

void write_script(const char *name, const char *lines)
{
    MUST(fs_write(name, span_of_text(text("#!/bin/sh\n%s\n", lines)), ERR) &&
         chmod(name, 0755) == 0);
}
