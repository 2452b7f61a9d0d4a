/* Whatever the evidence, every figure must be a number, and the workload's file must be YAML. */
#include "tests/fuzz/targets.h"

#include <math.h>
#include <yaml.h>

#include "sim/tools/fit/fit.h"
#include "sim/tools/fit/intake.h"
#include "tests/fuzz/expect.h"

#define SEPARATOR "\n----\n"

static void add_objects(struct evidence *evidence, struct span objects, bool is_spool)
{
    struct issues state = {0};
    struct error err;
    size_t len = 0;
    while (der_measure(objects, &len) == DER_WHOLE) {
        const struct span bytes = span_take(&objects, len);
        EXPECT_OK(
            is_spool ? evidence_add_spooled(evidence, bytes, &err)
                     : evidence_add_cached(evidence, sniff_object_type(bytes), bytes, &state, &err),
            &err);
    }
    evidence_end_cache(evidence, &state);
    ARRAY_FREE(&state);
}

static bool add_input(struct evidence *evidence, struct span input, struct error *err)
{
    if (rrdp_looks_like_xml(input) || ccr_has_magic(input))
        return intake_parse(evidence, input, err);
    const bool is_spool = span_equal(span_take(&input, 1), SPAN("s"));
    add_objects(evidence, input, is_spool);
    return true;
}

static void check_is_yaml(struct span text)
{
    yaml_parser_t parser;
    yaml_document_t document;
    EXPECT(yaml_parser_initialize(&parser));
    yaml_parser_set_input_string(&parser, text.data, text.len);
    EXPECT(yaml_parser_load(&parser, &document));
    yaml_document_delete(&document);
    yaml_parser_delete(&parser);
}

static void take_warning(void *context, const char *message)
{
    (void)context;
    EXPECT(*message != '\0');
}

static void check_results(const struct fit *fit)
{
    struct sheet records;
    struct sheet cas;
    struct buf yaml = {0};
    struct error err;
    size_t assumed = 0;
    for (size_t i = 0; i < fit->hosts.count; i++) {
        for (enum figure_id id = 0; id < FIGURE_COUNT; id++) {
            const struct figure *figure = &fit->hosts.items[i].of[id];
            EXPECT(isfinite(figure->value) && figure->value >= 0 && *figure->note != '\0');
        }
    }
    fit_warn(fit, (struct warner){take_warning, NULL});
    fit_records(fit, &records);
    fit_largest_cas(fit, &cas);
    EXPECT_OK(fit_add_workload(fit, &yaml, &assumed, &err), &err);
    check_is_yaml(buf_span(&yaml));
    sheet_free(&records);
    sheet_free(&cas);
    buf_free(&yaml);
}

void fuzz_fit(struct span input)
{
    struct fit fit = {0};
    struct error err;
    bool ok = true;
    while (ok && input.len > 0) {
        const uint8_t *end = memmem(input.data, input.len, SEPARATOR, strlen(SEPARATOR));
        ok = add_input(&fit.evidence,
                       span_take(&input, end != NULL ? (size_t)(end - input.data) : input.len),
                       &err);
        span_take(&input, strlen(SEPARATOR));
    }
    if (ok && fit_hosts(&fit, &err))
        check_results(&fit);
    fit_free(&fit);
}
