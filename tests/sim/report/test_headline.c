/* The sentence that opens an operator's page, and the user's own words around it. */
#include "tests/support/support.h"

#include "sim/report/sections/headline.h"

/* A case under three seeds. A list of them ends with `{0}`. */
struct month {
    const char *knob;
    uint64_t gigabytes[3]; /* none where the month is withheld */
    double failed_polls;
};

/* clang-format off */
#define STEADY(knob, gigabytes) {(knob), {(gigabytes), (gigabytes), (gigabytes)}, 0}
/* clang-format on */
#define TODAY STEADY("suite=rsa-2048", 100)
#define BASELINE STEADY("baseline", 440)
#define HEADLINE(price, ...) headline_for((price), (const struct month[]){__VA_ARGS__, {0}})

static void add_month(struct sheet *sheet, const struct month *month, size_t seed, double price)
{
    struct record record = record_new();
    struct value *of = record.of;
    of[FIELD_CELL] = value_integer(sheet->rows.count);
    of[FIELD_KNOB] = value_text(month->knob);
    of[FIELD_SEED] = value_integer(seed + 1);
    of[FIELD_SUITE] = value_text(strstr(month->knob, "suite") != NULL ? "rsa-2048" : "ml-dsa-44");
    of[FIELD_SCENARIO] = value_text("timeline");
    of[FIELD_PROTOCOL] = value_text("rrdp");
    of[FIELD_FAILED_POLLS] = value_real(month->failed_polls);
    if (month->gigabytes[seed] == 0)
        of[FIELD_NO_MONTH_REASON] = value_text("clients are leaving");
    else
        of[FIELD_MONTHLY_EGRESS_BYTES] = value_integer(month->gigabytes[seed] * 1000000000);
    if (price > 0 && month->gigabytes[seed] > 0)
        of[FIELD_MONTHLY_COST] = value_real(price * (double)month->gigabytes[seed]);
    record_set_outcome(&record, NULL);
    MUST(sheet_add_row(sheet, of));
}

static const char *headline_for(double price, const struct month *months)
{
    SCOPED(sheet_free) struct sheet sheet = record_sheet();
    for (const struct month *month = months; month->knob != NULL; month++) {
        for (size_t seed = 0; seed < COUNT_OF(month->gigabytes); seed++)
            add_month(&sheet, month, seed, price);
    }
    SCOPED(analysis_free) struct analysis analysis = {0};
    analysis_open(&analysis, &sheet);
    SCOPED(headline_free) struct headline headline = headline_of(&analysis);
    return text("%s %s", buf_text(&headline.sentence), buf_text(&headline.details));
}

TEST(it_gives_the_growth_and_the_operators_best_setting)
{
    assert_string_equal(
        HEADLINE(2, BASELINE, TODAY, STEADY("cdn=generic", 400), STEADY("reissue=48h", 198),
                 STEADY("protocol=erik", 110)),
        "Under ml-dsa-44 the bill grows 4.4 times; one setting takes back 55% of the new total. "
        "A month goes from 200 to 880. With manifests every 48h (reissue=48h) a month is 396; that "
        "gives up some safety from replays. "
        "With Erik, by hash (protocol=erik) a month is 220; who must change: server, validator, "
        "standard. ");
}

TEST(it_claims_only_the_growth_that_is_known)
{
    CONTAINS(HEADLINE(0, BASELINE, TODAY, STEADY("reissue=48h", 198)),
             "the traffic grows 4.4 times;");
    CONTAINS(HEADLINE(1, BASELINE, STEADY("reissue=48h", 198)),
             "the bill is 440 a month; one setting saves 55% of it.");
    CONTAINS(HEADLINE(1, BASELINE, STEADY("suite=rsa-2048", 0), STEADY("reissue=48h", 198)),
             "is 440 a month;");
    CONTAINS(HEADLINE(1, STEADY("baseline", 130), TODAY, STEADY("reissue=48h", 65)),
             "grows by 30%;");
    CONTAINS(HEADLINE(1, STEADY("baseline", 60), TODAY, STEADY("reissue=48h", 30)),
             "falls by 40%; one setting saves 50% of it.");
    CONTAINS(HEADLINE(1, {"baseline", {80, 110, 140}, 0}, TODAY, STEADY("reissue=48h", 1)),
             "by no more than chance explains;");
    CONTAINS(HEADLINE(1, STEADY("baseline", 0), TODAY, STEADY("reissue=48h", 198)),
             "no month's bill can be given: clients are leaving. With manifests every 48h "
             "(reissue=48h) a month is 198;");
    CONTAINS(HEADLINE(1, {"baseline", {440, 440, 440}, 5}, TODAY, STEADY("reissue=48h", 198)),
             "4.4 times (some polls fail);");
}

TEST(it_claims_only_a_saving_that_the_operator_can_have)
{
    CONTAINS(HEADLINE(1, BASELINE, TODAY, STEADY("reissue=48h", 500), STEADY("cdn=generic", 0)),
             "; no setting that was tried lowers it.");
    CONTAINS(HEADLINE(1, BASELINE, TODAY, {"reissue=48h", {300, 400, 500}, 0}),
             "; no setting saves more than chance explains.");
    CONTAINS(HEADLINE(1, BASELINE, TODAY, {"reissue=48h", {4, 4, 4}, 9}),
             "; no setting lowers it and still serves every client well.");
    CONTAINS(HEADLINE(1, BASELINE, TODAY, STEADY("protocol=erik", 110)),
             "; one change takes back 75% of the new total, but you cannot make it alone.");
    CONTAINS(HEADLINE(1, BASELINE, TODAY, STEADY("clients=20", 110)),
             "; one change takes back 75%");
}

TEST(a_title_and_a_currency_stay_text)
{
    MUST(
        fs_write("mine.yaml", SPAN("title: '</title><i>Ours, & yours'\ncurrency: '<u>k€'\n"), ERR));
    CONTAINS(
        must_run("rpkisim run mine.yaml --vary each --roas 50 --suite ml-dsa-44,rsa-2048 "
                 "--protocol rrdp "
                 "--duration 1h --fidelity sizes --reissue 1h,48h --price-per-gb 9 --out mine"),
        "Under ml-dsa-44 the bill grows");
    must_run("rpkisim report mine --out again");
    const char *page = (const char *)read_whole("again/report.html").data;
    CONTAINS(page, "<h1>&lt;/title&gt;&lt;i&gt;Ours, &amp; yours</h1>");
    CONTAINS(page, " &lt;u&gt;k€</text>");
    assert_null(strstr(page, "<u>"));
}

RUN_TESTS(T(it_gives_the_growth_and_the_operators_best_setting),
          T(it_claims_only_the_growth_that_is_known),
          T(it_claims_only_a_saving_that_the_operator_can_have),
          T(a_title_and_a_currency_stay_text))
