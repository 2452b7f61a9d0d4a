/* Writes settings as a config that runs the same experiment again. */
#include "sim/config/config.h"

#include <stdio.h>

#include "sim/config/profile.h"
#include "sim/config/yaml_writer.h"

static void put_suite(struct yaml_writer *out, const struct suite *suite, const char *name)
{
    if (suite == NULL || !suite->is_users_own) {
        yaml_put(out, name);
        return;
    }
    yaml_open_mapping(out, YAML_IN_ONE_LINE);
    yaml_put(out, "name");
    yaml_put_quoted(out, name);
    yaml_put(out, "key-bytes");
    yaml_put(out, format_real(suite->key_bytes).text);
    yaml_put(out, "signature-bytes");
    yaml_put(out, format_real(suite->signature_bytes).text);
    if (suite->verify_us > 0) {
        SCOPED(buf_free) struct buf time = {0};
        buf_printf(&time, "%sus", format_real(suite->verify_us).text);
        yaml_put(out, "verify");
        yaml_put(out, buf_text(&time));
    }
    yaml_close_mapping(out);
}

static void put_number(struct yaml_writer *out, enum quantity quantity, double number)
{
    static const char *const units[] = {
        [QUANTITY_COUNT] = "",   [QUANTITY_SHARE] = "%", [QUANTITY_DURATION] = "ms",
        [QUANTITY_RATE] = "bit", [QUANTITY_SIZE] = "B",  [QUANTITY_FACTOR] = "",
        [QUANTITY_PERIOD] = "s", [QUANTITY_MONEY] = "",  [QUANTITY_INCREASE] = "%"};
    char text[2 * sizeof(struct short_text)];
    (void)snprintf(
        text, sizeof text, "%s%s",
        format_real(round_significant(number * (units[quantity][0] == '%' ? 100 : 1), 15)).text,
        units[quantity]);
    yaml_put(out, text);
}

static void put_value(struct yaml_writer *out, const struct settings *settings,
                      const struct option *option, struct value value)
{
    if (value.kind == VALUE_NULL)
        yaml_put(out, VALUE_DEFAULT);
    else if (option->kind == OPTION_IS_CHOICE &&
             !(option->takes_files && profile_is_path(span_of_text(value.text))))
        yaml_put(out, value.text);
    else if (option->kind == OPTION_IS_SUITE)
        put_suite(out, settings_suite(settings, value.text), value.text);
    else if (value.kind == VALUE_TEXT)
        yaml_put_quoted(out, value.text);
    else
        put_number(out, option->quantity, value_number(value));
}

/* The default that an option took in every timeline; null if they took different ones. */
static struct value common_default(const struct matrix *matrix, enum option_id id)
{
    const struct value *common = NULL;
    for (const struct cell *cell = matrix->cells.items;
         cell < matrix->cells.items + matrix->cells.count; cell++) {
        if (!needs_admit(option_of(id)->needs, cell))
            continue;
        if (common != NULL && !value_equal(*common, cell->written[id]))
            return (struct value){0};
        common = &cell->written[id];
    }
    return common != NULL ? *common : (struct value){0};
}

/* A rate implies the uniform workload, so by default only one of the two is written. */
static bool is_implied(const struct settings *settings, const struct matrix *matrix,
                       enum option_id id)
{
    if ((id != OPTION_WORKLOAD && id != OPTION_ROA_RATE) || settings->of[OPTION_WORKLOAD].is_given)
        return false;
    if (value_is(common_default(matrix, OPTION_WORKLOAD), WORKLOAD_UNIFORM))
        return id == OPTION_WORKLOAD;
    return id == OPTION_ROA_RATE && !settings->of[id].is_given;
}

static void put_option(struct yaml_writer *out, const struct settings *settings,
                       const struct matrix *matrix, enum option_id id)
{
    const struct setting *setting = &settings->of[id];
    const struct value only =
        setting->values.count > 0 ? setting->values.items[0] : common_default(matrix, id);
    if (only.kind == VALUE_NULL && setting->values.count <= 1)
        return;
    yaml_put(out, option_of(id)->name);
    if (id != OPTION_SET && setting->values.count <= 1) {
        put_value(out, settings, option_of(id), only);
        return;
    }
    yaml_open_list(out, YAML_IN_ONE_LINE);
    for (size_t i = 0; id == OPTION_SET && i < settings->overrides.count; i++)
        yaml_put_quoted(out, settings->overrides.items[i]);
    for (size_t i = 0; id != OPTION_SET && i < setting->values.count; i++)
        put_value(out, settings, option_of(id), setting->values.items[i]);
    yaml_close_list(out);
}

static bool is_used(const struct settings *settings, const struct matrix *matrix, enum option_id id)
{
    /* A search has yet to make the cells of its later rounds. */
    if (id < AXIS_COUNT)
        return matrix_uses(matrix, id) || (settings_search(settings) && settings->of[id].is_given);
    return option_of(id)->is_saved && settings->of[id].is_given;
}

bool config_add(struct buf *out, const struct settings *settings, const struct matrix *matrix,
                struct error *err)
{
    struct yaml_writer writer;
    yaml_writer_start(&writer, out);
    yaml_put(&writer, CONFIG_VERSION_KEY);
    yaml_put(&writer, format_real(CONFIG_VERSION).text);
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option *option = option_of(id);
        if ((option->commands & settings->command) && is_used(settings, matrix, id) &&
            !is_implied(settings, matrix, id))
            put_option(&writer, settings, matrix, id);
    }
    return yaml_writer_finish(&writer, err);
}
