#include "sim/config/cell.h"

#include "sim/config/forecast.h"
#include "sim/config/profile.h"
#include "sim/config/protocol_mix.h"

/* Each of these reads an axis that is not null as one type of member. */

static double real_of(const struct cell *cell, enum option_id id)
{
    return value_number(cell->written[id]);
}

static const char *text_of(const struct cell *cell, enum option_id id)
{
    return cell->written[id].text;
}

static const struct suite *suite_of(const struct cell *cell, enum option_id id)
{
    return settings_suite(cell->settings, text_of(cell, id));
}

static const struct shape *shape_of(const struct cell *cell, enum option_id id)
{
    return settings_shape(cell->settings, text_of(cell, id));
}

static const struct design *objects_of(const struct cell *cell, enum option_id id)
{
    return design_find(text_of(cell, id));
}

static const struct protocol *protocol_of(const struct cell *cell, enum option_id id)
{
    return protocol_find(text_of(cell, id));
}

/* An integer, a time in seconds, or an enum. */
static int64_t whole_of(const struct cell *cell, enum option_id id)
{
    const struct value value = cell->written[id];
    if (option_of(id)->kind == OPTION_IS_NUMBER)
        return (int64_t)value_number(value);
    if (option_of(id)->kind == OPTION_IS_TIME)
        return settings_time_s(value);
    return (int64_t)choice_index(id, value);
}

/* clang-format off */
#define READER_OF(member) _Generic((member), double: real_of, const char *: text_of,              \
    const struct suite *: suite_of, const struct shape *: shape_of,                                \
    const struct protocol *: protocol_of, const struct design *: objects_of, default: whole_of)
/* clang-format on */

void cell_set(struct cell *cell, enum option_id id, struct value value)
{
    const bool has = value.kind != VALUE_NULL;
    cell->written[id] = value;
    switch (id) {
#define AXIS(name, type, member, ...)                                                              \
    case OPTION_##name:                                                                            \
        cell->member = has ? (type)READER_OF(cell->member)(cell, id) : 0;                          \
        cell->has.member = has;                                                                    \
        break;
#define SETTING(...)
#include "sim/record/options.def"
    default:
        break;
    }
}

struct record cell_record(const struct cell *cell)
{
    struct record record = record_new();
    for (enum option_id id = 0; id < AXIS_COUNT; id++)
        record.of[option_of(id)->field] = cell->written[id];
    record.of[FIELD_KNOB] = value_text(cell->knob);
    record.of[FIELD_ON_TOP_OF] = value_text(cell->on_top_of);
    if (cell_is_forecast(cell)) {
        record.of[FIELD_GROWTH_FACTOR] = value_real(cell_growth_factor(cell));
        record.of[FIELD_MIGRATED] = cell_in_its_year(cell).written[OPTION_MIGRATED];
    }
    if (cell->is_external)
        record.of[FIELD_MODE] = value_text(MODE_EXTERNAL);
    if (cell->has.protocol_mix && !cell->has.protocol)
        record.of[FIELD_PROTOCOL] = value_text(PROTOCOL_MIXED);
    if (cell->has.http && !settings_follow_profiles(cell->settings))
        record.of[FIELD_CONCURRENCY] =
            value_integer(cell_transfer_options(cell, (struct transfer_options){0}).concurrency);
    return record;
}

void cell_add_key(struct buf *out, const struct cell *cell, enum stage stage)
{
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        const struct option *option = option_of(id);
        const struct value value = cell->written[id];
        if (option->stage > stage || option->kind == OPTION_IS_PATHS)
            continue;
        const double number = value_number(value);
        buf_add_byte(out, (uint8_t)value.kind);
        if (value.kind == VALUE_TEXT)
            buf_add(out, span_of(value.text, strlen(value.text) + 1));
        else if (value.kind != VALUE_NULL)
            buf_add(out, span_of(&number, sizeof number));
    }
}

bool cell_changes_uniformly(const struct cell *cell)
{
    return cell_is_timeline(cell) &&
           (!cell->has.workload || strcmp(cell->workload, WORKLOAD_UNIFORM) == 0);
}

bool cell_has_proposed_objects(const struct cell *cell)
{
    return !design_is_standard(cell->objects) ||
           (cell->has.ee_suite && cell->ee_suite->key_form == KEY_DIGEST);
}

bool cell_is_ideal(const struct cell *cell)
{
    return cell->has.client && strcmp(cell->client, CLIENT_IDEAL) == 0 && !cell->has.set &&
           !cell->has.fault;
}

struct parameters cell_parameters(const struct cell *cell)
{
    struct profiles profiles = {0};
    /* Each override was checked when it was given. */
    profiles_override(&profiles, cell->set, &(struct error){0});
    /* The user is told that one which no client uses has no effect. */
    struct parameters used = {0};
    for (size_t i = 0; i < profiles.parameters.count; i++) {
        const struct parameter_value given = profiles.parameters.items[i];
        if (!given.parameter->needs_prefetch || cell_has_part_that_meets(cell, NEEDS_PREFETCH))
            used.items[used.count++] = given;
    }
    return used;
}

struct transfer_options cell_transfer_options(const struct cell *cell,
                                              struct transfer_options usual)
{
    enum { STREAMS = 100, CONNECTIONS = 8 };
    if (cell->has.compression)
        usual.compression = cell->compression;
    if (cell->has.http)
        usual.version = cell->http;
    if (cell->has.concurrency)
        usual.concurrency = cell->concurrency;
    if (usual.concurrency == 0)
        usual.concurrency = usual.version == HTTP_2 ? STREAMS : CONNECTIONS;
    usual.key_exchange = cell->has.tls_kex ? cell->tls_kex : KEX_X25519;
    usual.tls_suite = cell->tls_suite;
    return usual;
}

bool cell_names_link(const struct cell *cell)
{
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        if (cell->written[id].kind == VALUE_NULL)
            continue;
        const enum field_topic topic = field_traits(option_of(id)->field)->topic;
        if (topic == TOPIC_LINK || topic == TOPIC_TCP)
            return true;
    }
    return false;
}

bool cell_has_link(const struct cell *cell)
{
    return cell_is_timeline(cell) || cell_names_link(cell);
}

bool cell_link(const struct cell *cell, struct link *link)
{
    *link =
        link_preset(cell_is_timeline(cell) && !cell_names_link(cell) ? TIMELINE_LINK : cell->link);
    if (cell->has.rtt_ms)
        link->rtt_ms = cell->rtt_ms;
    if (cell->has.rate_bps)
        link->rate_bps = cell->rate_bps;
    if (cell->has.loss)
        link->loss = cell->loss;
    if (cell->has.jitter_ms)
        link->jitter_ms = cell->jitter_ms;
    link->queue_bytes = cell->has.queue_bytes ? cell->queue_bytes : link_usual_queue_bytes(link);
    link->tcp_window_bytes = cell->tcp_window_bytes;
    link->send_buffer_bytes = cell->send_buffer_bytes;
    return cell_has_link(cell);
}
