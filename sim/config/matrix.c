#include "sim/config/matrix.h"
#include "sim/config/axes.h"
#include "sim/config/overrides.h"
#include "sim/config/profile.h"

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

/* How many values an option has in this cell, given the axes before it. */
static size_t value_count(const struct settings *settings, const struct cell *cell,
                          enum option_id id)
{
    const struct option *option = option_of(id);
    const bool varies = option->stage != STAGE_NONE && option->kind != OPTION_IS_PATHS &&
                        (option->applies == NULL || option->applies(cell->of));
    return varies ? settings->of[id].values.count : 0;
}

/* The value of an option that has none in the settings. */
static struct value usual_value(const struct cell *cell, enum option_id id)
{
    const struct option *option = option_of(id);
    return option->fallback_in != NULL && option->applies(cell->of)
               ? value_text(option->fallback_in(cell->of, cell->settings->states.count))
               : (struct value){0};
}

/* One wheel for each option. The later wheels are set afresh whenever an earlier one turns. */
struct odometer {
    size_t position[OPTION_COUNT];
    size_t count[OPTION_COUNT];
    bool is_in_baseline[OPTION_COUNT];
};

/* Seeds are samples, and steps are parts of one history, so every case has all of them. */
static bool may_be_knob(enum option_id id)
{
    return id != OPTION_SEED && id != OPTION_STEP;
}

/* Under --vary each, a second axis may change only if the first change is what made it apply. */
static bool may_turn(const struct odometer *odometer, const struct settings *settings,
                     enum option_id id)
{
    if (odometer->position[id] + 1 >= odometer->count[id])
        return false;
    if (!settings_vary_each(settings) || !may_be_knob(id) || !odometer->is_in_baseline[id])
        return true;
    for (enum option_id before = 0; before < id; before++) {
        if (may_be_knob(before) && odometer->position[before] > 0)
            return false;
    }
    return true;
}

static void add_knob_value(struct buf *out, const struct option *option, struct value value)
{
    buf_printf(out, "%s=", option->name);
    if (value.kind == VALUE_NULL || value.kind == VALUE_TEXT)
        buf_add_text(out, value.kind == VALUE_TEXT ? value.text : VALUE_DEFAULT);
    else
        buf_add_text(out, quantity_format_exact(option->quantity, value_number(value)).text);
}

/* As in "poll=1h". */
static const char *name_knob(const struct odometer *odometer, const struct cell *cell,
                             struct arena *arena)
{
    struct buf text = {0};
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (!may_be_knob(id) || odometer->position[id] == 0)
            continue;
        buf_add_text(&text, text.len > 0 ? " " : "");
        if (id == OPTION_SET)
            buf_add_text(&text, overrides_knob(cell->settings, odometer->position[id]));
        else
            add_knob_value(&text, option_of(id), cell->of[id]);
    }
    const char *name = text.len > 0 ? arena_text(arena, buf_span(&text)) : KNOB_BASELINE;
    buf_free(&text);
    return name;
}

/* Counts the cells, and keeps them if `matrix` is not NULL. */
static bool enumerate_cells(struct cell cell, size_t *cell_count, struct matrix *matrix,
                            struct error *err)
{
    const struct settings *settings = cell.settings;
    struct odometer odometer = {0};
    *cell_count = 0;
    for (enum option_id turned = OPTION_FROM + 1; turned > OPTION_FROM;) {
        for (enum option_id id = turned; id < OPTION_COUNT; id++) {
            odometer.position[id] = id == turned ? odometer.position[id] : 0;
            odometer.count[id] = value_count(settings, &cell, id);
            odometer.is_in_baseline[id] |= *cell_count == 0 && odometer.count[id] > 0;
            cell.of[id] = odometer.count[id] > 0
                              ? settings->of[id].values.items[odometer.position[id]]
                              : usual_value(&cell, id);
        }
        if (++*cell_count > MATRIX_MAX_CELLS)
            return fail(err, "the experiment has more than the limit of %s cells",
                        format_count(MATRIX_MAX_CELLS).text);
        if (matrix != NULL && settings_vary_each(settings))
            cell.knob = name_knob(&odometer, &cell, &matrix->arena);
        if (matrix != NULL)
            ARRAY_PUSH(&matrix->cells, cell);
        turned = OPTION_COUNT - 1;
        while (turned > OPTION_FROM && !may_turn(&odometer, settings, turned))
            turned--;
        odometer.position[turned]++;
    }
    return true;
}

bool matrix_expand(const struct settings *settings, struct matrix *matrix, struct error *err)
{
    struct cell cell = {.settings = settings};
    cell.of[OPTION_FROM] = join_paths(&settings->of[OPTION_FROM], &matrix->arena);
    size_t count = 0;
    /* Counting first lets a refusal cost no memory. */
    return enumerate_cells(cell, &count, NULL, err) && enumerate_cells(cell, &count, matrix, err);
}

void matrix_free(struct matrix *matrix)
{
    ARRAY_FREE(&matrix->cells);
    arena_free(&matrix->arena);
}

bool matrix_uses(const struct matrix *matrix, enum option_id id)
{
    for (size_t i = 0; i < matrix->cells.count; i++) {
        if (matrix->cells.items[i].of[id].kind != VALUE_NULL)
            return true;
    }
    return false;
}

struct record cell_record(const struct cell *cell)
{
    struct record record = record_new();
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (option_of(id)->stage != STAGE_NONE)
            record.of[option_of(id)->field] = cell->of[id];
    }
    record.of[FIELD_KNOB] = value_text(cell->knob);
    if (cell->of[OPTION_PROTOCOL_MIX].kind != VALUE_NULL &&
        cell->of[OPTION_PROTOCOL].kind == VALUE_NULL)
        record.of[FIELD_PROTOCOL] = value_text(PROTOCOL_MIXED);
    if (cell->of[OPTION_HTTP].kind != VALUE_NULL && !settings_follow_profiles(cell->settings))
        record.of[FIELD_CONCURRENCY] =
            value_integer(cell_transfer_options(cell, (struct transfer_options){0}).concurrency);
    return record;
}

void cell_add_key(struct buf *out, const struct cell *cell, enum stage stage)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option *option = option_of(id);
        const struct value value = cell->of[id];
        if (option->stage == STAGE_NONE || option->stage > stage || option->kind == OPTION_IS_PATHS)
            continue;
        const double number = value_number(value);
        buf_add_byte(out, (uint8_t)value.kind);
        if (value.kind == VALUE_TEXT)
            buf_add(out, span_of(value.text, strlen(value.text) + 1));
        else if (value.kind != VALUE_NULL)
            buf_add(out, span_of(&number, sizeof number));
    }
}

struct parameters cell_parameters(const struct cell *cell)
{
    struct profiles profiles = {0};
    /* Each override was checked when it was given. */
    profiles_override(&profiles, cell_overrides(cell), &(struct error){0});
    return profiles.parameters;
}

const struct suite *cell_suite(const struct cell *cell, enum option_id id)
{
    return cell->of[id].kind == VALUE_TEXT ? settings_suite(cell->settings, cell->of[id].text)
                                           : NULL;
}

bool cell_is_emulated(const struct cell *cell)
{
    return value_is(cell->of[OPTION_MODE], "emu");
}

bool cell_uses_sockets(const struct cell *cell)
{
    return !axes_are_simulated(cell->of);
}

static double number_or(struct value value, double fallback)
{
    return value.kind != VALUE_NULL ? value_number(value) : fallback;
}

bool cell_is_estimated(const struct cell *cell)
{
    return value_is(cell->of[OPTION_FIDELITY], "sizes");
}

bool cell_is_ideal(const struct cell *cell)
{
    return value_is(cell->of[OPTION_CLIENT], CLIENT_IDEAL) &&
           cell->of[OPTION_SET].kind == VALUE_NULL && cell->of[OPTION_FAULT].kind == VALUE_NULL;
}

static size_t choice_or(const struct cell *cell, enum option_id id, size_t fallback)
{
    return cell->of[id].kind != VALUE_NULL ? choice_index(id, cell->of[id]) : fallback;
}

struct transfer_options cell_transfer_options(const struct cell *cell,
                                              struct transfer_options usual)
{
    enum { STREAMS = 100, CONNECTIONS = 8 };
    usual.compression = (enum compression)choice_or(cell, OPTION_COMPRESSION, usual.compression);
    usual.version = (enum http_version)choice_or(cell, OPTION_HTTP, usual.version);
    usual.key_exchange = (enum key_exchange)choice_or(cell, OPTION_TLS_KEX, KEX_X25519);
    usual.tls_suite = cell_suite(cell, OPTION_TLS_SUITE);
    if (usual.concurrency == 0)
        usual.concurrency = usual.version == HTTP_2 ? STREAMS : CONNECTIONS;
    usual.concurrency = (uint32_t)number_or(cell->of[OPTION_CONCURRENCY], usual.concurrency);
    return usual;
}

bool cell_link(const struct cell *cell, struct link *link)
{
    const struct value name = cell->of[OPTION_LINK];
    /* A timeline cannot do without time. */
    const char *usual =
        axes_are_timeline(cell->of) && !axes_name_link(cell->of) ? TIMELINE_LINK : NULL;
    *link = link_preset(name.kind == VALUE_TEXT ? name.text : usual);
    link->rtt_ms = number_or(cell->of[OPTION_RTT], link->rtt_ms);
    link->rate_bps = (uint64_t)number_or(cell->of[OPTION_RATE], (double)link->rate_bps);
    link->loss = number_or(cell->of[OPTION_LOSS], link->loss);
    link->jitter_ms = number_or(cell->of[OPTION_JITTER], link->jitter_ms);
    link->queue_bytes =
        (uint64_t)number_or(cell->of[OPTION_QUEUE], (double)link_usual_queue_bytes(link));
    link->tcp_window_bytes = (uint64_t)value_number(cell->of[OPTION_TCP_WINDOW]);
    link->send_buffer_bytes = (uint64_t)value_number(cell->of[OPTION_SEND_BUFFER]);
    return usual != NULL || axes_name_link(cell->of);
}
