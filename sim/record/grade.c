#include "sim/record/grade.h"

/*
 * A convention. Among many hosts, some small one's deltas always outweigh its snapshot, at next to
 * no cost.
 */
#define NOTABLE_SNAPSHOT_SHARE 0.1

const char *grade_words(enum grade grade)
{
    static const char *const words[GRADE_COUNT] = {
        [GRADE_KEEPS_UP] = "keeps up",
        [GRADE_NEEDS_SNAPSHOTS] = "needs snapshots",
        [GRADE_GOES_STALE] = "goes stale",
        [GRADE_NEEDS_RSYNC] = "needs rsync",
        [GRADE_SOME_POLLS_FAIL] = "some polls fail",
        [GRADE_NEEDS_RSYNC_AND_POLLS_FAIL] = "needs rsync; some polls fail",
        [GRADE_FALLS_BEHIND] = "falls behind",
        [GRADE_CANNOT_START] = "cannot start",
        [GRADE_FAILS] = "fails",
    };
    return words[grade];
}

static bool needs_snapshots(const struct value *row)
{
    if (row[FIELD_FORCED_SNAPSHOT_SHARE].kind != VALUE_NULL)
        return value_number(row[FIELD_FORCED_SNAPSHOT_SHARE]) >= NOTABLE_SNAPSHOT_SHARE;
    /* Earlier releases only counted them. */
    return value_number(row[FIELD_SNAPSHOT_FALLBACKS]) > 0 &&
           !value_is(row[FIELD_LIMIT], "snapshot-within");
}

static enum grade judge(const struct value *row)
{
    if (row[FIELD_COLD_START].kind == VALUE_NULL)
        return GRADE_NONE;
    if (!value_is(row[FIELD_OUTCOME], "ok"))
        return GRADE_FAILS;
    if (value_is(row[FIELD_COLD_START], "failed"))
        return GRADE_CANNOT_START;
    if (!value_equal(row[FIELD_FITS], value_flag(true)) ||
        value_number(row[FIELD_HEADROOM_MIN]) < 0)
        return GRADE_FALLS_BEHIND;
    const bool needs_rsync = value_is(row[FIELD_FALLBACK], "rsync") ||
                             value_number(row[FIELD_FALLBACK_POLLS]) > 0 ||
                             !value_is(row[FIELD_COLD_START], "ok");
    if (value_number(row[FIELD_FAILED_POLLS]) > 0)
        return needs_rsync ? GRADE_NEEDS_RSYNC_AND_POLLS_FAIL : GRADE_SOME_POLLS_FAIL;
    if (needs_rsync)
        return GRADE_NEEDS_RSYNC;
    if (value_number(row[FIELD_STALE_POLLS]) > 0)
        return GRADE_GOES_STALE;
    return needs_snapshots(row) ? GRADE_NEEDS_SNAPSHOTS : GRADE_KEEPS_UP;
}

enum grade row_grade(const struct value *row)
{
    for (enum grade grade = GRADE_KEEPS_UP; grade < GRADE_COUNT; grade++) {
        if (value_is(row[FIELD_VERDICT], grade_words(grade)))
            return grade;
    }
    return judge(row);
}
