#include "tests/support/support.h"

#include "sim/report/analysis/analysis.h"

TEST(each_row_is_sound)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const struct column *column = record_column(field);
        const struct field_traits *traits = field_traits(field);
        const struct column *figure = record_column(traits->range_of);
        const bool is_number = column->kind == VALUE_INTEGER || column->kind == VALUE_REAL;
        for (enum field other = 0; other < field; other++)
            assert_string_not_equal(column->name, record_column(other)->name);
        CHECK(!traits->has_margin || (is_number && traits->over_seeds == SEEDS_MEAN),
              "%s has a margin, but no mean", column->name);
        CHECK(!field_is_range(field) ||
                  (figure->kind == column->kind && figure->quantity == column->quantity),
              "%s is not of the type of %s", column->name, figure->name);
    }
}

static void add_seed(struct sheet *sheet, uint64_t seed, uint64_t bytes, uint64_t unreachable,
                     double headroom)
{
    struct record record = record_new();
    record.of[FIELD_CELL] = record.of[FIELD_SEED] = value_integer(seed);
    record.of[FIELD_PROTOCOL] = value_text("rrdp");
    record.of[FIELD_UNREACHABLE_OBJECTS] = value_integer(unreachable);
    record.of[FIELD_HEADROOM] = value_real(headroom);
    record_set_wire(&record, bytes, 0);
    record_set_outcome(&record, NULL);
    sheet_add_row(sheet, record.of);
}

TEST(each_figure_has_its_own_rule_over_seeds)
{
    struct sheet sheet = record_sheet();
    struct analysis analysis;
    add_seed(&sheet, 1, 900, 1, 0.5);
    add_seed(&sheet, 2, 1000, 0, 0.25);
    add_seed(&sheet, 3, 1100, 0, 0.75);
    analysis_open(&analysis, &sheet);
    assert_int_equal(analysis.rows.count, 1);
    const struct value *mean = analysis.rows.items[0];
    assert_int_equal(mean[FIELD_WIRE_BYTES].integer, 1000);
    assert_int_equal(mean[FIELD_WIRE_BYTES].samples->count, 3);
    /* Student's t for two degrees of freedom is 4.303, and the standard error is 57.74. */
    check_near("margin", mean[FIELD_WIRE_BYTES].margin, 248.4, 0, 0.1);
    assert_true(mean[FIELD_WIRE_DOWN].margin == 0);
    assert_int_equal(mean[FIELD_UNREACHABLE_OBJECTS].integer, 1);
    assert_true(mean[FIELD_HEADROOM].real == 0.25);
    assert_true(mean[FIELD_HEADROOM_MIN].real == 0.25 && mean[FIELD_HEADROOM_MAX].real == 0.75);
    analysis_free(&analysis);
    sheet_free(&sheet);
}

RUN_TESTS(T(each_row_is_sound), T(each_figure_has_its_own_rule_over_seeds))
