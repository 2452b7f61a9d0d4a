/* The configs that are built in, and run by name. */
#include "tests/support/support.h"

#include "sim/config/config.h"

static const char *refusal_of(const char *command)
{
    const struct outcome outcome = run_program(command);
    assert_int_equal(outcome.status, 2);
    return outcome.errors;
}

TEST(each_name_runs_the_cells_of_its_file)
{
    const char *help = must_run("rpkisim run --help");
    for (size_t i = 0; config_built_in(COMMAND_RUN, i) != NULL; i++) {
        const char *name = config_built_in(COMMAND_RUN, i);
        MUST(fs_write("copy", read_whole(text(RPKISIM_SOURCE "/configs/%s.yaml", name)), ERR));
        assert_string_equal(must_run(text("rpkisim run %s --dry-run", name)),
                            must_run("rpkisim run copy --dry-run"));
        CONTAINS(help, name);
    }
    CONTAINS(must_run("rpkisim measure fort --dry-run"), "cell");
}

TEST(a_file_of_that_name_is_never_guessed_at)
{
    MUST(fs_write("wan", SPAN("{suite: p256, scenario: initial, protocol: rrdp}"), ERR));
    CONTAINS(refusal_of("rpkisim run wan --dry-run"), "write ./wan");
    assert_string_equal(must_run("rpkisim run ./wan --dry-run"), "1 cell\n");
    MUST(fs_make_folders("operator", ERR));
    CONTAINS(must_run("rpkisim run operator --dry-run"), "cells");
}

TEST(an_unknown_name_lists_the_known)
{
    CONTAINS(refusal_of("rpkisim run operater"), " operator, ");
    CONTAINS(refusal_of("rpkisim measure draft"), "rpki-client");
}

RUN_TESTS(T(each_name_runs_the_cells_of_its_file), T(a_file_of_that_name_is_never_guessed_at),
          T(an_unknown_name_lists_the_known))
