/* What the rows of options.def give: typed members, columns, and the cells that have each axis. */
#include "tests/support/support.h"

#include "sim/config/matrix.h"

struct expanded_options {
    struct settings settings;
    struct matrix matrix;
};

/* `options` is NAME=VALUE pairs, with a space between them. Gives the first cell. */
static const struct cell *expand(struct expanded_options *self, const char *options)
{
    *self = (struct expanded_options){.settings = {.command = COMMAND_RUN}};
    for (struct span rest = span_of_text(options); rest.len > 0;) {
        struct span value = span_take_until(&rest, ' ');
        enum option_id id;
        MUST(option_find(span_take_until(&value, '='), COMMAND_RUN, "", &id, ERR));
        MUST(settings_add(&self->settings, id, value, ERR));
    }
    MUST(settings_resolve(&self->settings, ERR));
    MUST(matrix_expand(&self->settings, &self->matrix, ERR));
    return self->matrix.cells.items;
}

static void release(struct expanded_options *self)
{
    matrix_free(&self->matrix);
    settings_free(&self->settings);
}

TEST(each_kind_of_axis_reaches_its_member)
{
    struct expanded_options expansion;
    const struct cell *cell =
        expand(&expansion, "shape=ripe scale=0.25 seed=999999999999999 suite=mine:100:200 "
                           "relay-lag=2min rate=3Mbit http=1.1 client=fort protocol=erik");
    assert_int_equal(expansion.matrix.cells.count, 1);
    assert_true(cell->shape->scales);
    assert_true(cell->scale == 0.25);
    assert_true(cell->seed == 999999999999999);
    assert_int_equal(cell->suite->signature_bytes, 200);
    assert_int_equal(cell->scenario, SCENARIO_TIMELINE);
    assert_int_equal(cell->relay_lag_s, 120);
    assert_int_equal(cell->rate_bps, 3000000);
    assert_int_equal(cell->http, HTTP_1_1);
    assert_string_equal(cell->client, "fort");
    assert_int_equal(cell->protocol->family, FAMILY_ERIK);
    release(&expansion);
}

TEST(zero_differs_from_not_given)
{
    struct expanded_options expansion;
    const struct cell *cells = expand(&expansion, "suite=p256 protocol=rrdp warm-up=1h,default,0s");
    assert_int_equal(expansion.matrix.cells.count, 3);
    assert_true(cells[0].has.warm_up_s && cells[0].warm_up_s == 3600);
    assert_true(!cells[1].has.warm_up_s && cells[1].warm_up_s == 0);
    assert_true(cells[2].has.warm_up_s && cells[2].warm_up_s == 0);
    release(&expansion);
}

TEST(an_unmet_need_drops_an_axis_or_keeps_it_for_comparison)
{
    struct expanded_options expansion;
    const struct cell *cells =
        expand(&expansion, "suite=p256 protocol=rsync scenario=timeline,initial relay-lag=1s,2s");
    assert_int_equal(expansion.matrix.cells.count, 3);
    assert_int_equal(cells[1].relay_lag_s, 2);
    assert_false(need_is_met(NEEDS_RELAY, &cells[1]));
    assert_false(cells[2].has.relay_lag_s);
    assert_int_equal(cells[2].relay_lag_s, 0);
    release(&expansion);
}

/* A need that asked about a later axis would see the value of the cell before. */
TEST(whether_an_axis_applies_depends_only_on_those_above_it)
{
    struct expanded_options expansion;
    const struct cell *cells =
        expand(&expansion, "shape=all suite=p256 migration=none,mixed scenario=all workload=all "
                           "mode=sim,emu link=default,lan protocol=rrdp");
    for (size_t i = 0; i < expansion.matrix.cells.count; i++) {
        struct cell cut = cells[i];
        for (enum option_id id = AXIS_COUNT; id-- > 0;) {
            const struct option *option = option_of(id);
            cell_set(&cut, id, (struct value){0});
            CHECK(needs_admit(option->needs, &cut) == needs_admit(option->needs, &cells[i]),
                  "--%s asks about an axis below it", option->name);
        }
    }
    release(&expansion);
}

RUN_TESTS(T(each_kind_of_axis_reaches_its_member), T(zero_differs_from_not_given),
          T(an_unmet_need_drops_an_axis_or_keeps_it_for_comparison),
          T(whether_an_axis_applies_depends_only_on_those_above_it))
