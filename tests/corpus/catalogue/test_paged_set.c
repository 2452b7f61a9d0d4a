/* Sets that share their pages, and the long lists of manifests that are kept in them. */
#include "tests/support/support.h"

#include "base/rng.h"
#include "corpus/catalogue/paged_set.h"

enum { NAMES = 3000 };

/* The reference: the file under each name, or NULL. */
struct by_name {
    const struct file *files[NAMES];
};

static const char *name_at(size_t place, struct arena *arena)
{
    return arena_printf(arena, "rsync://host/module/%04zu.roa", place);
}

/* Changes all or a few names of a stretch, so that pages fill, split and empty. */
static void draw_changes(struct by_name *set, struct rng *rng, struct arena *arena,
                         struct file_changes *changes)
{
    const uint64_t rarity = rng_below(rng, 2) == 0 ? 1 : 200;
    const uint64_t withdrawn_halves = rng_below(rng, 3);
    const size_t first = rng_below(rng, 2) * rng_below(rng, NAMES);
    const size_t end = first + rng_below(rng, 2 * (uint64_t)NAMES);
    changes->count = 0;
    for (size_t i = first; i < end && i < NAMES; i++) {
        if (rng_below(rng, rarity) > 0)
            continue;
        struct file_change change = {.before = set->files[i]};
        if (rng_below(rng, 2) >= withdrawn_halves)
            change.after =
                arena_copy(arena, &(struct file){.uri = name_at(i, arena)}, 1, sizeof(struct file));
        if (change.before != change.after)
            ARRAY_PUSH(changes, change);
        set->files[i] = change.after;
    }
}

static void check_holds(struct paged_set set, const struct by_name *expected, struct arena *arena)
{
    SCOPED_MEMORY struct file_list copy = {0};
    paged_copy(set, &copy);
    size_t count = 0;
    for (size_t i = 0; i < NAMES; i++) {
        assert_ptr_equal(paged_find(set, name_at(i, arena)), expected->files[i]);
        if (expected->files[i] == NULL)
            continue;
        assert_ptr_equal(paged_at(set, count), expected->files[i]);
        assert_ptr_equal(copy.items[count++], expected->files[i]);
    }
    assert_int_equal(set.count, count);
}

TEST(every_version_holds_its_files_and_differs_by_its_changes)
{
    SCOPED(arena_free) struct arena arena = {0};
    SCOPED_MEMORY struct file_changes changes = {0};
    SCOPED_MEMORY struct file_changes found = {0};
    struct rng rng = rng_for(1, "changes", 0, 0);
    struct by_name expected = {0};
    struct paged_set set = {0};
    for (int version = 0; version < 80; version++) {
        const struct by_name earlier = expected;
        draw_changes(&expected, &rng, &arena, &changes);
        const struct paged_set next = paged_apply(set, &changes, &arena);
        check_holds(next, &expected, &arena);
        check_holds(set, &earlier, &arena);
        paged_diff(set, next, &found);
        assert_int_equal(found.count, changes.count);
        if (changes.count > 0)
            assert_memory_equal(found.items, changes.items, changes.count * sizeof *changes.items);
        set = next;
    }
}

TEST(one_change_copies_one_page)
{
    SCOPED(arena_free) struct arena arena = {0};
    SCOPED_MEMORY struct file_list files = {0};
    SCOPED_MEMORY struct file_changes changes = {0};
    for (size_t i = 0; i < NAMES; i++)
        ARRAY_PUSH(&files, arena_copy(&arena, &(struct file){.uri = name_at(i, &arena)}, 1,
                                      sizeof(struct file)));
    const struct file other = *files.items[NAMES / 2];
    ARRAY_PUSH(&changes, ((struct file_change){files.items[NAMES / 2], &other}));
    const struct paged_set next = paged_apply(paged_view(file_list_view(&files)), &changes, &arena);
    size_t copied = 0;
    for (size_t i = 0; i < NAMES; i++)
        copied += paged_run(next, i).items != files.items + i;
    assert_int_equal(copied, PAGE_FILES);
}

/* At `sizes` a manifest is measured from the one before it, and at `bytes` it is encoded whole. */
TEST(long_manifests_have_the_size_of_their_bytes)
{
    static const char *const settings[] = {"--objects standard", "--objects no-crl",
                                           "--objects irpki",
                                           "--aggregate-roas by-as --max-ca-objects 30"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const json_t *records = records_of(
            text("run --suite p256 --roas 600 --duration 30min --warm-up 0s --roa-rate 100%% "
                 "--churn-kind mixed --protocol rrdp --compression none --fidelity bytes,sizes %s",
                 settings[i]));
        assert_true(number_in(json_array_get(records, 0), "published_manifests") > 5);
        assert_int_equal(number_in(json_array_get(records, 1), "published_delta_bytes"),
                         number_in(json_array_get(records, 0), "published_delta_bytes"));
    }
}

RUN_TESTS(T(every_version_holds_its_files_and_differs_by_its_changes),
          T(one_change_copies_one_page), T(long_manifests_have_the_size_of_their_bytes))
