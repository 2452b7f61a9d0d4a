/* Writes the fitted hosts as a file for --workload. */
#include "sim/tools/fit/fit.h"

#include <inttypes.h>
#include <math.h>
#include <yaml.h>

#include "base/utc.h"

static const struct {
    const char *name;
    enum quantity quantity;
    double least; /* where that is 0, a period or factor of 0 is written as none */
} keys[FIGURE_KEY_COUNT] = {
    [FIGURE_DELTA_INTERVAL] = {"delta-interval", QUANTITY_PERIOD, MINUTE_S},
    [FIGURE_REISSUE] = {"reissue", QUANTITY_PERIOD, MINUTE_S},
    [FIGURE_REISSUE_SPREAD] = {"reissue-spread", QUANTITY_PERIOD, 0},
    [FIGURE_REISSUE_BURST] = {"reissue-burst", QUANTITY_PERIOD, 0},
    [FIGURE_REISSUE_BURST_WIDTH] = {"reissue-burst-width", QUANTITY_PERIOD, 0},
    [FIGURE_MANIFEST_LIFE] = {"manifest-life", QUANTITY_PERIOD, MINUTE_S},
    [FIGURE_ROAS_ADDED] = {"roas-added", QUANTITY_SHARE, 0},
    [FIGURE_ROAS_REPLACED] = {"roas-replaced", QUANTITY_SHARE, 0},
    [FIGURE_ROAS_WITHDRAWN] = {"roas-withdrawn", QUANTITY_SHARE, 0},
    [FIGURE_BURST_SIZE] = {"burst-size", QUANTITY_FACTOR, 1},
    [FIGURE_SIZE_BIAS] = {"size-bias", QUANTITY_SHARE, 0},
    [FIGURE_CERTIFICATE_CHANGES] = {"certificate-changes", QUANTITY_SHARE, 0},
    [FIGURE_LARGEST_CA_REISSUES] = {"largest-ca-reissues", QUANTITY_FACTOR, 0},
};

/* A failure is sticky, so that it is checked once at the end. */
struct writer {
    yaml_emitter_t emitter;
    yaml_event_t event;
    bool ok;
};

#define EMIT(writer, kind, ...)                                                                    \
    ((writer)->ok = (writer)->ok && yaml_##kind##_event_initialize(__VA_ARGS__) &&                 \
                    yaml_emitter_emit(&(writer)->emitter, &(writer)->event))

static void put_styled(struct writer *writer, const char *text, yaml_scalar_style_t style)
{
    EMIT(writer, scalar, &writer->event, NULL, NULL, (const yaml_char_t *)text, -1, 1, 1, style);
}

static void put_text(struct writer *writer, const char *text)
{
    put_styled(writer, text, YAML_ANY_SCALAR_STYLE);
}

static void open_mapping(struct writer *writer, yaml_mapping_style_t style)
{
    EMIT(writer, mapping_start, &writer->event, NULL, NULL, 1, style);
}

static void open_sequence(struct writer *writer, const char *key, yaml_sequence_style_t style)
{
    put_text(writer, key);
    EMIT(writer, sequence_start, &writer->event, NULL, NULL, 1, style);
}

/* To three digits, and never with an exponent. */
static void add_decimal(struct buf *out, double value)
{
    buf_printf(out, "%.6f", round_significant(value, 3));
    while (!out->failed && out->data[out->len - 1] == '0')
        out->len--;
    out->len -= !out->failed && out->data[out->len - 1] == '.';
}

static void add_value(struct buf *out, enum quantity quantity, double value)
{
    const int64_t minutes = quantity == QUANTITY_PERIOD ? llround(value / MINUTE_S) : 0;
    if (quantity == QUANTITY_SHARE) {
        add_decimal(out, 100 * fmin(value, 1));
        buf_add_byte(out, '%');
    } else if (quantity == QUANTITY_FACTOR && value > 0) {
        add_decimal(out, value);
    } else if (minutes == 0) {
        buf_add_text(out, "none");
    } else {
        const bool is_hours = minutes % 60 == 0;
        buf_printf(out, "%" PRId64 "%s", is_hours ? minutes / 60 : minutes, is_hours ? "h" : "min");
    }
}

static void put_figure(struct writer *writer, const struct host_fit *fit, enum figure_id id)
{
    const struct figure *figure = &fit->of[id];
    const struct period span = fit->history.span;
    struct buf text = {0};
    put_text(writer, keys[id].name);
    open_mapping(writer, YAML_FLOW_MAPPING_STYLE);
    put_text(writer, "value");
    add_value(&text, keys[id].quantity, fmax(figure->value, keys[id].least));
    put_text(writer, buf_text(&text));

    buf_clear(&text);
    buf_add_text(&text, figure->note);
    if (figure->is_measured && !period_is_empty(span)) {
        buf_printf(&text, ", in %s of ", basis_phrase(fit->history.basis));
        if (!basis_is_one_state(fit->history.basis))
            buf_printf(&text, "%s to ", utc_iso(span.first_s).text);
        buf_add_text(&text, utc_iso(span.last_s).text);
    }
    put_text(writer, figure->is_measured ? "measured" : "assumed");
    put_styled(writer, buf_text(&text), YAML_DOUBLE_QUOTED_SCALAR_STYLE);
    EMIT(writer, mapping_end, &writer->event);
    writer->ok &= !text.failed;
    buf_free(&text);
}

static void put_repository(struct writer *writer, const struct host_fit *fit, size_t *assumed)
{
    open_mapping(writer, YAML_BLOCK_MAPPING_STYLE);
    open_sequence(writer, "hosts", YAML_FLOW_SEQUENCE_STYLE);
    put_text(writer, fit->history.host->name);
    EMIT(writer, sequence_end, &writer->event);
    for (enum figure_id id = 0; id < FIGURE_KEY_COUNT; id++) {
        put_figure(writer, fit, id);
        *assumed += !fit->of[id].is_measured;
    }
    EMIT(writer, mapping_end, &writer->event);
}

static int append_output(void *out, unsigned char *bytes, size_t len)
{
    buf_add(out, span_of(bytes, len));
    return 1;
}

bool fit_add_workload(const struct fit *fit, struct buf *out, size_t *assumed, struct error *err)
{
    struct writer writer = {.ok = true};
    *assumed = 0;
    if (!yaml_emitter_initialize(&writer.emitter))
        return fail_memory(err);
    yaml_emitter_set_output(&writer.emitter, append_output, out);
    yaml_emitter_set_width(&writer.emitter, -1);
    EMIT(&writer, stream_start, &writer.event, YAML_UTF8_ENCODING);
    EMIT(&writer, document_start, &writer.event, NULL, NULL, NULL, 1);
    open_mapping(&writer, YAML_BLOCK_MAPPING_STYLE);
    put_text(&writer, "workload-version");
    put_text(&writer, "1");
    open_sequence(&writer, "repositories", YAML_BLOCK_SEQUENCE_STYLE);
    for (size_t i = 0; i < fit->hosts.count; i++)
        put_repository(&writer, &fit->hosts.items[i], assumed);
    EMIT(&writer, sequence_end, &writer.event);
    EMIT(&writer, mapping_end, &writer.event);
    EMIT(&writer, document_end, &writer.event, 1);
    EMIT(&writer, stream_end, &writer.event);
    yaml_emitter_delete(&writer.emitter);
    return (writer.ok || fail_memory(err)) && buf_check(out, err);
}
