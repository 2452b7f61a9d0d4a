#include "sim/input/payload_file.h"

#include <ctype.h>
#include <jansson.h>

#include "base/text.h"
#include "corpus/format/payload_text.h"

/* rpki-client writes an AS as a number, and Routinator and FORT as text. */
static bool add_json_payload(const json_t *roa, struct ccr_prefixes *prefixes, struct error *err)
{
    static const char *const keys[PAYLOAD_FIELDS] = {"asn", "prefix", "maxLength"};
    char numbers[PAYLOAD_FIELDS][sizeof "-9223372036854775808"];
    struct span fields[PAYLOAD_FIELDS];
    for (size_t i = 0; i < PAYLOAD_FIELDS; i++) {
        const json_t *value = json_object_get(roa, keys[i]);
        if (json_is_string(value)) {
            fields[i] = span_of_text(json_string_value(value));
        } else if (json_is_integer(value)) {
            (void)snprintf(numbers[i], sizeof numbers[i], "%lld", json_integer_value(value));
            fields[i] = span_of_text(numbers[i]);
        } else {
            return fail(err, "no text or whole number for \"%s\"", keys[i]);
        }
    }
    return payloads_add(prefixes, fields, err);
}

static bool add_json_payloads(const json_t *roas, struct ccr_prefixes *prefixes, struct error *err)
{
    if (!json_is_array(roas))
        return fail(err, "the JSON has no list named \"roas\"");
    for (size_t i = 0; i < json_array_size(roas); i++) {
        struct error fault;
        if (!add_json_payload(json_array_get(roas, i), prefixes, &fault))
            return fail(err, "entry %zu of \"roas\" has %s", i + 1, fault.message);
    }
    return true;
}

static bool parse_json(struct span text, struct ccr_prefixes *prefixes, struct error *err)
{
    json_error_t fault;
    json_t *top = json_loadb((const char *)text.data, text.len, 0, &fault);
    if (top == NULL)
        return fail(err, "line %d is not JSON: %s", fault.line, fault.text);
    const bool ok = add_json_payloads(json_object_get(top, "roas"), prefixes, err);
    json_decref(top);
    return ok;
}

bool payload_file_parse(struct span bytes, struct ccr *ccr, struct error *err)
{
    if (ccr_has_magic(bytes))
        return ccr_parse(bytes, ccr, err);
    const struct span text = text_skip_bom(bytes);
    size_t first = 0;
    while (first < text.len && isspace(text.data[first]))
        first++;
    if (first < text.len && (text.data[first] == '{' || text.data[first] == '['))
        return parse_json(text, &ccr->prefixes, err);
    return payloads_read_csv(bytes, &ccr->prefixes, err);
}
