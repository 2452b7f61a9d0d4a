#include "sim/config/matrix.h"

#include "sim/config/knob.h"
#include "sim/config/overrides.h"

/* Several paths are successive states, and so make one value. */
static struct value join_paths(const struct setting *setting, struct arena *arena)
{
    struct buf text = {0};
    for (size_t i = 0; i < setting->values.count; i++)
        buf_printf(&text, "%s%s", i > 0 ? ", " : "", setting->values.items[i].text);
    const char *joined = text.len > 0 ? arena_text(arena, buf_span(&text)) : NULL;
    buf_free(&text);
    return value_text(joined);
}

/* One wheel for each axis. The later wheels are set afresh whenever an earlier one turns. */
struct odometer {
    size_t position[AXIS_COUNT];
    size_t count[AXIS_COUNT];
    bool is_in_baseline[AXIS_COUNT];
};

static bool may_be_knob(enum option_id id)
{
    return !option_of(id)->is_never_a_knob;
}

/* Under --vary each, a second axis may change only if the first change is what made it apply. */
static bool may_turn(const struct odometer *odometer, const struct settings *settings,
                     enum option_id id)
{
    if (odometer->position[id] + 1 >= odometer->count[id])
        return false;
    if (settings_search(settings))
        return !knob_axis_is_searched(id);
    if (!settings_vary_each(settings) || !may_be_knob(id) || !odometer->is_in_baseline[id])
        return true;
    for (enum option_id before = 0; before < id; before++) {
        if (may_be_knob(before) && odometer->position[before] > 0)
            return false;
    }
    return true;
}

/* As in "poll=1h". */
static const char *name_knob(const struct odometer *odometer, const struct cell *cell,
                             struct arena *arena)
{
    struct buf text = {0};
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        if (!may_be_knob(id) || odometer->position[id] == 0)
            continue;
        buf_add_text(&text, text.len > 0 ? " " : "");
        if (id == OPTION_SET)
            buf_add_text(&text, overrides_knob(cell->settings, odometer->position[id]));
        else
            knob_add_name(&text, id, cell->written[id]);
    }
    const char *name = text.len > 0 ? arena_text(arena, buf_span(&text)) : KNOB_BASELINE;
    buf_free(&text);
    return name;
}

/* Gives a cell the value at which a wheel stands, and gives how many values that wheel has. */
static size_t set_axis(struct cell *cell, enum option_id id, size_t position)
{
    const struct option *option = option_of(id);
    const struct setting *setting = &cell->settings->of[id];
    if (option_gathers(option))
        return 0;
    if (!needs_admit(option->needs, cell)) {
        cell_set(cell, id, (struct value){0});
        return 0;
    }
    if (setting->values.count > 0)
        cell_set(cell, id, setting->values.items[position]);
    else
        cell_set(cell, id,
                 value_text(option->fallback_in != NULL ? option->fallback_in(cell) : NULL));
    return setting->values.count;
}

/* Moves on to the next cell, and gives the wheel that turned; AXIS_COUNT if none can. */
static enum option_id turn(struct odometer *odometer, const struct settings *settings)
{
    for (enum option_id id = AXIS_COUNT; id-- > 0;) {
        if (may_turn(odometer, settings, id)) {
            odometer->position[id]++;
            return id;
        }
    }
    return AXIS_COUNT;
}

/* Counts the cells, and keeps them if `matrix` is not NULL. */
static bool enumerate_cells(struct cell cell, struct matrix *matrix, struct error *err)
{
    const struct settings *settings = cell.settings;
    struct odometer odometer = {0};
    size_t cell_count = 0;
    for (enum option_id turned = 0; turned < AXIS_COUNT; turned = turn(&odometer, settings)) {
        for (enum option_id id = turned; id < AXIS_COUNT; id++) {
            odometer.position[id] = id == turned ? odometer.position[id] : 0;
            odometer.count[id] = set_axis(&cell, id, odometer.position[id]);
            odometer.is_in_baseline[id] |= cell_count == 0 && odometer.count[id] > 0;
        }
        if (++cell_count > MATRIX_MAX_CELLS)
            return fail(err, "the experiment has more than the limit of %s cases",
                        format_count(MATRIX_MAX_CELLS).text);
        if (matrix == NULL)
            continue;
        if (settings_vary_each(settings))
            cell.knob = name_knob(&odometer, &cell, &matrix->arena);
        if (settings_search(settings))
            cell.knob = KNOB_BASELINE;
        ARRAY_PUSH(&matrix->cells, cell);
    }
    return true;
}

bool matrix_expand(const struct settings *settings, struct matrix *matrix, struct error *err)
{
    struct cell cell = {.settings = settings, .is_external = settings->command == COMMAND_MEASURE};
    cell_set(&cell, OPTION_FROM, join_paths(&settings->of[OPTION_FROM], &matrix->arena));
    /* Counting first lets a refusal cost no memory. */
    return enumerate_cells(cell, NULL, err) && enumerate_cells(cell, matrix, err);
}

void matrix_free(struct matrix *matrix)
{
    ARRAY_FREE(&matrix->cells);
    arena_free(&matrix->arena);
}

bool matrix_uses(const struct matrix *matrix, enum option_id id)
{
    for (size_t i = 0; i < matrix->cells.count; i++) {
        if (matrix->cells.items[i].written[id].kind != VALUE_NULL)
            return true;
    }
    return false;
}
