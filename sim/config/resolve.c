/* Defaults that depend on other options, and the rules that hold between options. */
#include "sim/config/settings.h"

#include "base/text.h"
#include "corpus/catalogue/uri.h"
#include "corpus/shape/shape.h"
#include "protocols/protocol.h"
#include "sim/config/cell.h"
#include "sim/config/command.h"
#include "sim/config/draft_sizes.h"
#include "sim/config/logged.h"
#include "sim/config/overrides.h"
#include "sim/config/profile.h"
#include "sim/config/scenario_names.h"
#include "sim/config/shape_file.h"
#include "sim/record/format_names.h"

static bool takes_one_cell(const struct settings *settings)
{
    return (settings->command &
            (COMMAND_CORPUS | COMMAND_SERVE | COMMAND_SYNC | COMMAND_INSPECT | COMMAND_LOAD)) != 0;
}

bool settings_follow_profiles(const struct settings *settings)
{
    const struct setting *clients = &settings->of[OPTION_CLIENT];
    return settings->of[OPTION_CLIENT_MIX].is_given || settings->of[OPTION_SET].is_given ||
           clients->values.count > 1 ||
           (clients->values.count == 1 && !settings_include(settings, OPTION_CLIENT, CLIENT_IDEAL));
}

/* Whether an option is given that only a timeline has. */
static bool implies_timeline(const struct settings *settings)
{
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        if (settings->of[id].is_given && needs_imply_timeline(option_of(id)->needs))
            return true;
    }
    return settings->of[OPTION_LOGGED].is_given;
}

static bool plans_migration(const struct settings *settings)
{
    return settings->of[OPTION_MIGRATION_YEARS].is_given ||
           settings->of[OPTION_RETIRE_YEAR].is_given;
}

static bool plans_years(const struct settings *settings)
{
    return settings->command == COMMAND_RUN &&
           (settings->of[OPTION_GROWTH].is_given || plans_migration(settings));
}

const char *settings_fallback(const struct settings *settings, enum option_id id)
{
    const size_t states = input_plan_states(&settings->states);
    if (id == OPTION_SCALE && states > 0)
        return NULL;
    if (id == OPTION_SUITE &&
        (settings->of[OPTION_KEY_BYTES].is_given || settings->of[OPTION_SIGNATURE_BYTES].is_given))
        return "ml-dsa-65";
    if (id == OPTION_SUITE && states > 0)
        return SUITE_ORIGINAL;
    if (id == OPTION_SUITE && settings->of[OPTION_LOGGED].is_given)
        return SUITE_RSA;
    if (id == OPTION_PROTOCOL && settings->of[OPTION_LOGGED].is_given)
        return "rrdp";
    if (id == OPTION_SUITE &&
        (settings->command == COMMAND_SUITES || settings_include(settings, OPTION_TABLE, "size")))
        return "all";
    if (id == OPTION_SUITE && settings->of[OPTION_TA_SUITE].is_given &&
        settings->of[OPTION_CA_SUITE].is_given && settings->of[OPTION_EE_SUITE].is_given)
        return SUITE_RSA;
    if (((id == OPTION_COMPRESSION || id == OPTION_HTTP) && settings_follow_profiles(settings)) ||
        ((id == OPTION_DURATION_S || id == OPTION_ROA_RATE) && states > 1))
        return NULL;
    if (id == OPTION_WARM_UP_S && settings->command == COMMAND_CORPUS)
        return "0s";
    if (id == OPTION_WORKLOAD && settings->of[OPTION_ROA_RATE].is_given && states < 2)
        return WORKLOAD_UNIFORM;
    if (id == OPTION_DURATION_S && settings->command == COMMAND_LOAD)
        return "1h";
    if (id == OPTION_CLIENTS && settings->command == COMMAND_LOAD)
        return "100";
    if (id == OPTION_SCENARIO && settings->command == COMMAND_LOAD)
        return "timeline";
    if (id == OPTION_YEAR && plans_years(settings))
        return "0..3";
    if (id == OPTION_MIGRATION && plans_migration(settings))
        return settings->of[OPTION_RETIRE_YEAR].is_given ? "parallel" : "mixed";
    if (id == OPTION_SCENARIO && (implies_timeline(settings) || plans_years(settings)))
        return "timeline";
    if (id == OPTION_SCENARIO && settings->of[OPTION_NEW_SUITE].is_given)
        return "rollover";
    if (id == OPTION_SCENARIO &&
        (settings->states.archive.deltas > 0 || settings->states.has_rpkispool) &&
        settings->command == COMMAND_RUN)
        return "timeline";
    if (id == OPTION_SCENARIO && states > 1)
        return "replay";
    if (settings->command == COMMAND_MEASURE && id == OPTION_CLIENT)
        return NULL;
    if (settings->command == COMMAND_MEASURE && (id == OPTION_SIGN || id == OPTION_PROTOCOL))
        return id == OPTION_SIGN ? command_usual_signing(settings)
                                 : command_usual_protocol(settings);
    if (id == OPTION_SUITE && (takes_one_cell(settings) || settings->command == COMMAND_MEASURE))
        return SUITE_RSA;
    if (id == OPTION_SCENARIO && takes_one_cell(settings) && settings->of[OPTION_CHURN].is_given)
        return "churn";
    if (id == OPTION_SCENARIO && takes_one_cell(settings))
        return settings->command == COMMAND_SERVE && states == 0 ? "one-roa" : "initial";
    if (id == OPTION_PROTOCOL && takes_one_cell(settings))
        return NULL;
    if (id == OPTION_SCENARIO && states == 1)
        return "initial,unchanged,one-roa,churn,rollover";
    return option_of(id)->fallback;
}

static bool draft_covers(const struct settings *settings, enum option_id id, struct value value)
{
    if (id == OPTION_SCENARIO) {
        const size_t scenario = choice_index(id, value);
        return scenario == SCENARIO_INITIAL || scenario == SCENARIO_UNCHANGED ||
               scenario == SCENARIO_ONE_ROA || scenario == SCENARIO_CHURN;
    }
    if (id == OPTION_PROTOCOL)
        return !protocol_find(value.text)->runs_only_if_named;
    if (id != OPTION_SUITE)
        return true;
    if (settings_include(settings, OPTION_TABLE, "size"))
        return !value_is(value, SUITE_ORIGINAL);
    return draft_sizes_of(value.text) != NULL;
}

/* Why a value does not go with this repository; NULL if it does. */
static const char *objection_to(const struct settings *settings, enum option_id id,
                                struct value value)
{
    const size_t states = input_plan_states(&settings->states);
    const bool is_original = id == OPTION_SUITE && value_is(value, SUITE_ORIGINAL);
    if (settings->command == COMMAND_MODEL && !draft_covers(settings, id, value))
        return "the draft's model does not cover it";
    if (id == OPTION_FORMAT && settings->command == COMMAND_SERVE &&
        choice_index(id, value) != FORMAT_TABLE && choice_index(id, value) != FORMAT_JSONL)
        return "serve prints its log as lines of text, or as jsonl";
    if (is_original && states == 0)
        return "it needs a real repository, from --from";
    if (id == OPTION_SCENARIO && choice_index(id, value) == SCENARIO_REPLAY && states < 2)
        return "it needs two states or more; give --from for each, or a folder of RRDP files";
    if (id == OPTION_SCENARIO && choice_index(id, value) == SCENARIO_REPLAY &&
        settings->states.has_rpkispool && !takes_one_cell(settings))
        return "an rpkispool has no states of its own, and is replayed as a timeline";
    if (id == OPTION_SCENARIO && choice_index(id, value) == SCENARIO_TIMELINE &&
        !(option_of(OPTION_DURATION_S)->commands & settings->command))
        return "this command has no timelines";
    if (id == OPTION_SCENARIO && choice_index(id, value) != SCENARIO_TIMELINE &&
        settings->command == COMMAND_LOAD)
        return "load plays only a timeline";
    if (id == OPTION_SIGN && choice_index(id, value) != SIGN_FILLER && states > 0)
        return "a projection of a real repository has filler only";
    return NULL;
}

bool settings_offer(enum command command, enum option_id id, const char *choice)
{
    if (id == OPTION_PROTOCOL && command == COMMAND_SYNC)
        return protocol_find(choice)->sync_new != NULL;
    struct settings settings = {.command = command};
    /* Some choices need two real states, which any command that has --from can be given. */
    settings.states.count = (option_of(OPTION_FROM)->commands & command) != 0 ? 2 : 0;
    const bool is_asked = id == OPTION_SCENARIO || id == OPTION_FORMAT || id == OPTION_PROTOCOL ||
                          (id == OPTION_SUITE && strcmp(choice, SUITE_ORIGINAL) == 0);
    return !is_asked || objection_to(&settings, id, value_text(choice)) == NULL;
}

/* "all" means all that can run; a value that is named must run. */
static bool keep_what_fits(struct settings *settings, enum option_id id, struct error *err)
{
    struct setting *setting = &settings->of[id];
    size_t kept = 0;
    for (size_t i = 0; i < setting->values.count; i++) {
        const struct value value = setting->values.items[i];
        const char *objection = objection_to(settings, id, value);
        if (objection == NULL)
            setting->values.items[kept++] = value;
        else if (!setting->is_all)
            return fail(err, "'%s': %s", value.text, objection) ||
                   settings_blame(settings, id, err);
    }
    setting->values.count = kept;
    return true;
}

static bool check_roas_fit(const struct settings *settings, struct error *err)
{
    const struct setting *roas = &settings->of[OPTION_ROAS];
    const struct setting *cas = &settings->of[OPTION_CAS];
    uint64_t fewest_cas = UINT64_MAX / MAX_ROAS_PER_CA;
    for (size_t i = 0; i < cas->values.count; i++)
        fewest_cas = MIN_OF(fewest_cas, cas->values.items[i].integer);
    const struct setting *shapes = &settings->of[OPTION_SHAPE];
    for (size_t i = 0; i < shapes->values.count; i++) {
        const struct shape *shape = settings_shape(settings, shapes->values.items[i].text);
        if (!shape->scales && !shape->takes_cas)
            fewest_cas = 1;
    }
    for (size_t i = 0; i < roas->values.count; i++) {
        if (roas->values.items[i].integer > fewest_cas * MAX_ROAS_PER_CA)
            return fail(err, "%s: one CA holds at most %s; use --shape many-cas, with more --cas",
                        format_count(roas->values.items[i].integer).text,
                        format_count(MAX_ROAS_PER_CA).text);
    }
    return true;
}

static bool normalise_base_url(struct settings *settings, struct error *err)
{
    const char *given = settings_text(settings, OPTION_BASE_URL);
    if (given == NULL)
        return true;
    struct span url = span_of_text(given);
    while (url.len > 0 && url.data[url.len - 1] == '/')
        url.len--;
    struct uri parts;
    bool is_plain = url.len < URI_MAX_BYTES / 2 && strpbrk(given, "?#") == NULL;
    for (size_t i = 0; i < url.len; i++)
        is_plain &= url.data[i] > ' ' && url.data[i] < 0x7f;
    if (!is_plain || !uri_split(url, &parts) ||
        !(span_equal(parts.scheme, SPAN("https")) || span_equal(parts.scheme, SPAN("http"))))
        return fail(err, "--base-url '%s': expected a URL such as https://localhost:8443", given);
    settings->of[OPTION_BASE_URL].values.items[0] = value_text(arena_text(&settings->arena, url));
    return true;
}

static bool check_rsync_host(const struct settings *settings, struct error *err)
{
    const char *host = settings_text(settings, OPTION_RSYNC_HOST);
    if (host == NULL)
        return true;
    struct buf example = {0};
    buf_printf(&example, RSYNC_SCHEME "%s/repo/file", host);
    const bool ok = strchr(host, '/') == NULL && uri_check_file(buf_span(&example), err);
    buf_free(&example);
    return ok || fail(err, "--rsync-host '%s': expected a host, such as localhost:8873", host);
}

static bool check_logged(const struct settings *settings, struct error *err)
{
    const char *text = settings_text(settings, OPTION_LOGGED);
    if (text == NULL)
        return true;
    if (!settings_include(settings, OPTION_SCENARIO, scenario_name(SCENARIO_TIMELINE)))
        return fail(err, "only a timeline can be set beside a log");
    return logged_parse(span_of_text(text), &(struct logged){0}, err);
}

static int64_t longest_s(const struct settings *settings, enum option_id id)
{
    double most_s = 0;
    for (size_t i = 0; i < settings->of[id].values.count; i++)
        most_s = MAX_OF(most_s, value_number(settings->of[id].values.items[i]));
    return (int64_t)most_s;
}

int64_t settings_history_s(const struct settings *settings)
{
    if (settings_include(settings, OPTION_SCENARIO, scenario_name(SCENARIO_REPLAY)))
        return 0;
    const int64_t duration_s = longest_s(settings, OPTION_DURATION_S);
    return duration_s > 0 ? duration_s + longest_s(settings, OPTION_WARM_UP_S) : 0;
}

/* The plan covers what any cell needs. */
static bool find_states(struct settings *settings, struct error *err)
{
    const struct setting *paths = &settings->of[OPTION_FROM];
    for (size_t i = 0; i < paths->values.count; i++) {
        if (!input_list(paths->values.items[i].text, &settings->states, err))
            return settings_blame(settings, OPTION_FROM, err);
    }
    SCOPED_MEMORY struct input_names hosts = {0};
    for (size_t i = 0; i < settings->of[OPTION_ONLY_HOST].values.count; i++)
        ARRAY_PUSH(&hosts, settings->of[OPTION_ONLY_HOST].values.items[i].text);
    struct input_choice choice = {.hosts = hosts, .length_s = settings_history_s(settings)};
    for (size_t i = 0; i < settings->of[OPTION_NOW].values.count; i++) {
        const int64_t now_s = settings_time_s(settings->of[OPTION_NOW].values.items[i]);
        choice.first_now_s = i == 0 ? now_s : MIN_OF(choice.first_now_s, now_s);
        choice.last_now_s = MAX_OF(choice.last_now_s, now_s);
    }
    return input_finish(&settings->states, &choice, err) ||
           settings_blame(settings, OPTION_FROM, err);
}

bool settings_read_shapes(struct settings *settings, struct error *err)
{
    const struct setting *names = &settings->of[OPTION_SHAPE];
    for (size_t i = 0; i < names->values.count; i++) {
        if (settings_shape(settings, names->values.items[i].text) != NULL)
            continue;
        const struct shape *shape =
            shape_file_read(names->values.items[i].text, &settings->arena, err);
        if (shape == NULL)
            return settings_blame(settings, OPTION_SHAPE, err);
        ARRAY_PUSH(&settings->shapes, shape);
    }
    return true;
}

static bool check_migration(const struct settings *settings, struct error *err)
{
    if (settings->states.count == 0 || settings->of[OPTION_MIGRATION].values.count == 0)
        return true;
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        const struct option *option = option_of(id);
        if (option->kind == OPTION_IS_SUITE && option->stage == STAGE_CORPUS &&
            settings->of[id].is_given)
            return true;
    }
    error_set(err, "it needs a --suite to migrate to");
    if (settings->of[OPTION_MIGRATION_YEARS].is_given)
        return settings_blame(settings, OPTION_MIGRATION_YEARS, err);
    if (settings->of[OPTION_RETIRE_YEAR].is_given)
        return settings_blame(settings, OPTION_RETIRE_YEAR, err);
    return settings_blame(settings, OPTION_MIGRATION, err);
}

static bool fill_defaults(struct settings *settings, struct error *err)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        struct setting *setting = &settings->of[id];
        const char *fallback = settings_fallback(settings, id);
        if (setting->is_given || fallback == NULL || !(option_of(id)->commands & settings->command))
            continue;
        if (!settings_add(settings, id, span_of_text(fallback), err))
            return false;
        setting->is_given = false;
    }
    const size_t states = input_plan_states(&settings->states);
    for (size_t step = 1; !takes_one_cell(settings) && step < states; step++)
        ARRAY_PUSH(&settings->of[OPTION_STEP].values, value_integer(step));
    return true;
}

bool settings_resolve(struct settings *settings, struct error *err)
{
    static const enum option_id checked[] = {OPTION_SIGN, OPTION_SUITE, OPTION_FORMAT,
                                             OPTION_PROTOCOL, OPTION_SCENARIO};
    if (!find_states(settings, err) || !settings_read_shapes(settings, err) ||
        !overrides_combine(settings, err) || !fill_defaults(settings, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(checked); i++) {
        if (!keep_what_fits(settings, checked[i], err))
            return false;
    }
    if (!normalise_base_url(settings, err) || !check_rsync_host(settings, err) ||
        !check_migration(settings, err))
        return false;
    if (!check_logged(settings, err))
        return settings_blame(settings, OPTION_LOGGED, err);
    if (settings->command == COMMAND_MEASURE && !command_check(settings, err))
        return false;
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option *option = option_of(id);
        if (settings->of[id].values.count > 1 && !option_gathers(option) &&
            (option->stage == STAGE_NONE || takes_one_cell(settings)))
            return fail(err, "it takes one value here, not a list") ||
                   settings_blame(settings, id, err);
    }
    return settings->command == COMMAND_MODEL || check_roas_fit(settings, err) ||
           settings_blame(settings, OPTION_ROAS, err);
}
