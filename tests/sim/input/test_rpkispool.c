/* Replays of rpkispools, against the generated histories that were written as them. */
#include "tests/support/archives.h"
#include "tests/support/forged.h"

#include "base/utc.h"
#include "corpus/catalogue/uri.h"
#include "sim/input/source.h"

#define TWO_DAYS                                                                                   \
    "--shape many-cas --cas 30 --roas 300 --roa-rate 30% --churn-kind mixed --duration 2d"
#define RUN "run --fidelity sizes --protocol rrdp --clients 2 "

static struct generated_history *write_two_days(const char *flags)
{
    struct generated_history *history = generate_history(flags);
    /* As the CAs issued it: an rpkispool does not show when publishers passed it on. */
    history->last = repository_history(&history->repository, history->matrix.cells.items, ERR);
    const struct step *midnight = step_after_s(history, DAY_S);
    write_rpkispool_between(step_after_s(history, 0), midnight, "1");
    write_rpkispool_between(midnight, history->last, "2");
    return history;
}

static const struct step *replay(struct corpus *corpus, const char *const *paths, int64_t now_s)
{
    struct importer *importer = importer_new(corpus);
    struct input_plan plan = {0};
    struct source source = {0};
    for (; *paths != NULL; paths++)
        MUST(input_list(*paths, &plan, ERR));
    for (size_t i = 0; i < plan.count; i++) {
        const struct state_facts facts = source_facts(&plan, i, now_s);
        MUST(source_read(importer, &plan.items[i], facts, &source, ERR));
    }
    assert_int_equal(source.spooled.absent, 0);
    importer_free(importer);
    input_plan_free(&plan);
    return source.step;
}

/* Every step of the replay has the files that the history had at its time. */
static void check_steps(const struct generated_history *history, const struct step *last)
{
    struct listing sides[2] = {0};
    const struct step *made = history->last;
    assert_true(last->depth > 20);
    for (const struct step *step = last; step != NULL; step = step->parent) {
        while (made->parent != NULL && made->time_s > step->time_s)
            made = made->parent;
        listing_seek(&sides[0], made);
        listing_seek(&sides[1], step);
        assert_int_equal(sides[0].files.count, sides[1].files.count);
        for (size_t i = 0; i < sides[0].files.count; i++) {
            const struct file *file = sides[0].files.items[i];
            assert_string_equal(file->uri, sides[1].files.items[i]->uri);
            CHECK(digest_equal(&file->hash, &sides[1].files.items[i]->hash), "%s", file->uri);
        }
    }
    listing_free(&sides[0]);
    listing_free(&sides[1]);
}

TEST(it_replays_to_the_states_that_made_it)
{
    static const char *const flags[] = {TWO_DAYS, "--shape global --scale 0.001 --duration 2d"};
    static const char *const inputs[][4] = {
        {"days"},
        {"days/1-initstate.tar.zst", "days/1-rpkispool.tar.zst", "days/2-rpkispool.tar.zst"}};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        struct generated_history *history = write_two_days(flags[i]);
        must_run("mkdir -p days");
        must_run("mv 1-initstate.tar.zst 1-rpkispool.tar.zst 2-initstate.tar.zst "
                 "2-rpkispool.tar.zst days");
        struct corpus *corpus = corpus_new(0, NULL);
        const struct step *last = replay(corpus, inputs[i], 0);
        const struct step *last_change = history->last;
        while (last_change->change_count == 0)
            last_change = last_change->parent;
        assert_int_equal(last->time_s, last_change->time_s);
        check_steps(history, last);
        corpus_free(corpus);

        const int64_t now_s = history->last->time_s - DAY_S / 2;
        corpus = corpus_new(0, NULL);
        last = replay(corpus, inputs[i], now_s);
        assert_int_equal(step_at_depth(last, 0)->time_s, now_s);
        check_steps(history, last);
        corpus_free(corpus);
        free_history(history);
    }
}

static size_t count_files(const struct step *step)
{
    struct listing listing = {0};
    listing_seek(&listing, step);
    const size_t count = listing.files.count;
    listing_free(&listing);
    return count;
}

/* The top CA stops listing a certificate as such, and an hour later lists it again. */
TEST(a_ca_goes_and_returns_with_its_certificate)
{
    struct generated_history *history = generate_history("--shape many-cas --cas 1 --roas 6");
    const struct step *first = step_at_depth(history->last, 0);
    write_cache(first, "cache");
    const char *certificate = find_file("cache", "*.cer");
    const char *manifest = find_file(text("%.*s", SPAN_ARGS(uri_folder(certificate))), "*.mft");
    must_run(text("cp %s full.mft", manifest));
    SCOPED(buf_free) struct buf bare = {0};
    buf_add(&bare, read_whole(manifest));
    uint8_t *extension = memmem(bare.data, bare.len, ".cer", 4);
    MUST(extension != NULL);
    extension[1] = 'x';
    MUST(fs_write("bare.mft", buf_span(&bare), ERR));
    shift_manifest("bare.mft", 1, DAY_S);
    shift_manifest("full.mft", 2, DAY_S + HOUR_S);

    struct corpus *corpus = corpus_new(0, NULL);
    struct importer *importer = importer_new(corpus);
    MUST(source_add_folder(importer, "cache", ERR) &&
         importer_end_state(importer, (struct state_facts){0}, ERR) != NULL);
    struct loose_objects *objects = loose_objects_new(importer);
    struct loose_outcome outcome = {0};
    MUST(loose_objects_add(objects, read_whole("full.mft"), ERR) &&
         loose_objects_add(objects, read_whole("bare.mft"), ERR) &&
         loose_objects_add(objects, SPAN("listed by none"), ERR));
    const struct step *last = loose_objects_replay(objects, 0, &outcome, ERR);
    MUST(last != NULL);
    assert_int_equal(outcome.absent, 0);
    assert_int_equal(outcome.unplaced, 1);
    assert_int_equal(count_files(last->parent), 3);
    assert_int_equal(count_files(last), first->change_count);
    loose_objects_free(objects);
    importer_free(importer);
    corpus_free(corpus);
    free_history(history);
}

TEST(it_is_a_timeline_and_never_silently_shorter)
{
    struct generated_history *history = write_two_days(TWO_DAYS);
    const char *day = RUN "--from 1-initstate.tar.zst --from 1-rpkispool.tar.zst";
    assert_string_equal(text_in(only_record(day), "scenario"), "timeline");
    static const char *const refusals[][2] = {
        {"inspect 1-rpkispool.tar.zst", "this is an rpkispool"},
        {RUN "--from 1-rpkispool.tar.zst --from 1-initstate.tar.zst", "this is an rpkispool"},
        {RUN "--from 2-initstate.tar.zst --from 1-rpkispool.tar.zst", "mostly older"},
        {RUN "--from 1-initstate.tar.zst --from 2-rpkispool.tar.zst", "a day or more is missing"}};
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        check_refusal(run_program(text("rpkisim %s", refusals[i][0])), refusals[i][1]);
    check_refusal(run_program(text("rpkisim %s --now 2001-01-01", day)), "--now is outside");
    check_refusal(run_program(text("rpkisim %s --now 2090-01-01", day)), "--now is outside");
    check_refusal(run_program(text("rpkisim %s --scenario replay", day)), "as a timeline");
    must_run("truncate -s -100 1-rpkispool.tar.zst");
    check_refusal(run_program(text("rpkisim %s", day)), "1-rpkispool.tar.zst: ");

    const char *name = "static/AA/AA/AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";
    MUST(fs_write(text("unpacked/%s", name), SPAN("0"), ERR));
    check_refusal(run_program("rpkisim " RUN "--from 1-initstate.tar.zst --from unpacked"), name);
    free_history(history);
}

RUN_TESTS(T(a_ca_goes_and_returns_with_its_certificate), T(it_replays_to_the_states_that_made_it),
          T(it_is_a_timeline_and_never_silently_shorter))
