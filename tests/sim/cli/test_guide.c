/* Runs the examples of docs/guide.md as they are written. */
#include "tests/support/support.h"

#include <unistd.h>

/* The output of the shell blocks under a heading, run as one script. */
static const char *follow(const char *heading)
{
    const char *guide = (const char *)read_whole(RPKISIM_SOURCE "/docs/guide.md").data;
    const char *section = strstr(guide, text("\n## %s", heading));
    CHECK(section != NULL, "the guide has no '%s'", heading);
    const char *next = strstr(section + 1, "\n## ");
    const char *script = "PATH=$PWD/bin:$PATH\n";
    for (const char *at = section;
         (at = strstr(at, "```sh\n")) != NULL && (next == NULL || at < next);) {
        at += strlen("```sh\n");
        script = text("%s%.*s", script, (int)(strstr(at, "```") - at), at);
    }
    if (fs_is_vacant("bin"))
        MUST(fs_make_folders("bin", ERR) && symlink(RPKISIM_PROGRAM, "bin/rpkisim") == 0 &&
             symlink(RPKISIM_SOURCE "/configs", "configs") == 0);
    MUST(fs_write("example.sh", span_of_text(script), ERR));
    return must_run("sh -e example.sh");
}

TEST(the_operator_gets_a_bill_and_ranked_knobs)
{
    const char *out = follow("An operator");
    CONTAINS(out, "of today's");
    CONTAINS(out, "Under ml-dsa-44 the bill grows");
    CONTAINS(out, "Year by year");
    CONTAINS((const char *)read_whole("mine/repositories.csv").data, "monthly_cost");
}

TEST(the_analyst_gets_an_archive_replayed)
{
    const char *out = follow("An analyst");
    CONTAINS(out, "RPKIViews tree");
    CONTAINS(out, "erik-prefetch");
}

TEST(the_protocol_author_gets_each_parameters_effect)
{
    const char *out = follow("A protocol's author");
    CONTAINS(out, "erik.partitions=4096");
    CONTAINS(out, "nonstandard");
}

TEST(the_validator_author_measures_and_compares)
{
    const char *out = follow("A validator's author");
    CONTAINS(out, "Your client against the ideal one");
    CONTAINS(out, "matched what was published");
}

TEST(the_researcher_gets_the_files_that_are_named)
{
    const char *interval = strstr(follow("A researcher"), "95% interval: ");
    assert_non_null(interval);
    char *rest = NULL;
    check_near("the crossing's earliest", strtod(interval + strlen("95% interval: "), &rest), 9, 0,
               1);
    check_near("the crossing's latest", strtod(rest + strlen("% to "), NULL), 12, 0, 1);
    CONTAINS((const char *)read_whole("tables.tex").data, "\\begin{tabular}");
    must_run("ls paper/method.txt paper/tables/bytes.tex "
             "paper/charts/bytes-by-churn-many-cas-300-roas-ml-dsa-65-churn-print.svg");
}

RUN_TESTS(T(the_operator_gets_a_bill_and_ranked_knobs), T(the_analyst_gets_an_archive_replayed),
          T(the_protocol_author_gets_each_parameters_effect),
          T(the_validator_author_measures_and_compares),
          T(the_researcher_gets_the_files_that_are_named))
