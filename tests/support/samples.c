#include "tests/support/samples.h"

#include "sim/config/cell_check.h"
#include "sim/config/idle_options.h"
#include "sim/workload/repository.h"
#include "tests/support/support.h"

#define EVERY_CHOICE "*"

const struct sample samples[AXIS_COUNT] = {
    [OPTION_FROM] = {12, .values = "old/cache|old/cache new/cache"},
    [OPTION_NOW] = {30, .values = "2020-01-01|2040-01-01"},
    /* The global shape has many hosts, and takes the longest. */
    [OPTION_SHAPE] = {100, .values =
                               "single-ca|single-ca|single-ca|single-ca|many-cas|many-cas|many-cas|"
                               "many-cas|many-cas|many-cas|many-cas|many-cas|ripe|global"},
    [OPTION_ONLY_HOST] = {10, .values = "ripe.net"},
    [OPTION_ROAS] = {100, .values = "12|24|30"},
    [OPTION_CAS] = {100, .values = "6|12"},
    [OPTION_SCALE] = {100, .values = "0.001"},
    [OPTION_YEAR] = {12, .values = "0.5|2"},
    [OPTION_GROWTH] = {70, .values = "20%|60%"},
    [OPTION_MANIFEST_ORDER] = {15, .values = EVERY_CHOICE},
    [OPTION_SEED] = {100, .values = "1|2|3|4|5|6|7|8|9"},
    [OPTION_SUITE] = {100, .values = "rsa-2048|p256|ml-dsa-44|fn-dsa-512", .other = "ed25519"},
    [OPTION_KEY_BYTES] = {5, .values = "48|1500"},
    [OPTION_SIGNATURE_BYTES] = {5, .values = "100|900"},
    [OPTION_TA_SUITE] = {8, .values = "ml-dsa-87|p256"},
    [OPTION_CA_SUITE] = {8, .values = "ml-dsa-44|rsa-2048"},
    [OPTION_EE_SUITE] = {10, .values = "null|fn-dsa-512"},
    [OPTION_MIGRATION] = {12, .values = EVERY_CHOICE},
    [OPTION_MIGRATION_YEARS] = {80, .values = "1|2"},
    [OPTION_RETIRE_YEAR] = {60, .values = "2"},
    [OPTION_MIGRATED] = {60, .values = "0%|40%"},
    /* Real RSA keys take long to make. */
    [OPTION_SIGN] = {2, .values = "anchor"},
    [OPTION_OBJECTS] = {20, .values = EVERY_CHOICE},
    [OPTION_AGGREGATE_ROAS] = {12, .values = EVERY_CHOICE},
    [OPTION_MAX_CA_OBJECTS] = {10, .values = "0|8|20"},
    [OPTION_REPOSITORIES_PER_HOST] = {12, .values = "2|5"},
    [OPTION_SCENARIO] = {100,
                         .values =
                             "initial|unchanged|one-roa|churn|rollover|replay|timeline|timeline|"
                             "timeline|timeline|timeline"},
    [OPTION_WORKLOAD] = {25, .values = EVERY_CHOICE},
    [OPTION_CHURN] = {80, .values = "30%|100%"},
    [OPTION_CHURN_KIND] = {50, .values = EVERY_CHOICE},
    [OPTION_CHURN_SPREAD] = {50, .values = EVERY_CHOICE},
    [OPTION_TARGET_CA] = {40, .values = "median|largest"},
    [OPTION_NEW_SUITE] = {30, .values = "ml-dsa-44|p256"},
    [OPTION_REISSUE_SHARE] = {30, .values = "20%|100%"},
    [OPTION_DURATION_S] = {100, .values = "20min|31min|45min"},
    [OPTION_WARM_UP_S] = {95, .values = "0s|0s|7min|30min"},
    [OPTION_ROA_RATE] = {80, .values = "0%|30%|100%|100%"},
    [OPTION_PUBLISHER] = {30, .values = EVERY_CHOICE},
    [OPTION_REISSUE_S] = {30, .values = "1h|3h"},
    [OPTION_CERTIFICATE_LIFE_S] = {8, .values = "1d|3d"},
    [OPTION_MAX_CRL_ENTRIES] = {8, .values = "2|20"},
    [OPTION_MAX_CRL_RATIO] = {8, .values = "0.1|1"},
    [OPTION_EVENT] =
        {30,
         .values =
             "rrdp-reset@9min|rrdp-outage@4min+11min|migration@3min+10min|"
             "outage@4min+11min|rsync-outage@4min+11min|relay-outage@4min+11min|hang@4min+11min"},
    [OPTION_FAULT] = {25, .values = "cut:20%|503:30%|drop:10%|stale:50%|mid-publish|touch"},
    [OPTION_SET] = {55, .values =
                            "publisher.delta-interval=20s|publisher.delta-interval=5min|"
                            "publisher.delta-retention=3min|publisher.delta-retention=10min|"
                            "publisher.delta-interval=20s client.max-deltas=3|client.max-deltas=1|"
                            "client.max-rrdp-file=20kB|client.max-rrdp-file=100kB|"
                            "client.timeout=2s client.rsync-timeout=2s|"
                            "client.timeout=2s client.rsync-timeout=5s client.max-rrdp-file=20kB|"
                            "erik.partitions=4|erik.partitions=1024 erik.depth=2|"
                            "erik.segment-length=1min erik.segments=3"},
    [OPTION_CLIENT_MIX] = {15, .values = "routinator:2,rpki-client:1|fort:1,ideal:1"},
    [OPTION_CLIENT] = {75, .values = EVERY_CHOICE},
    [OPTION_POLL_S] = {100, .values = "2min|5min|10min|15min"},
    [OPTION_CLIENTS] = {100, .values = "1|2|3|7|40"},
    [OPTION_CLIENT_CLASSES] = {20, .values = "1|3"},
    [OPTION_COLD_STARTS] = {30, .values = "10%|50%|100%"},
    [OPTION_DEADLINE_S] = {15, .values = "1s|1min"},
    [OPTION_RELAY_LAG_S] = {20, .values = "30s|5min"},
    [OPTION_CDN] = {25, .values = EVERY_CHOICE},
    [OPTION_SERVER_RATE_BPS] = {30, .values = "100kbit|1Mbit|30Mbit"},
    [OPTION_RSYNC_SLOTS] = {30, .values = "1|2|5"},
    [OPTION_PRICE_PER_GB] = {15, .values = "0.08"},
    [OPTION_PRICE_PER_MBIT] = {15, .values = "0.4"},
    [OPTION_CDN_PRICE_PER_GB] = {15, .values = "0.01"},
    [OPTION_CURRENCY] = {10, .values = "EUR"},
    [OPTION_PRICE_PER_MILLION_REQUESTS] = {15, .values = "0.75"},
    [OPTION_FIDELITY] = {50, .values = "sizes"},
    [OPTION_COMPRESSION] = {40, .values = EVERY_CHOICE},
    [OPTION_HTTP] = {20, .values = EVERY_CHOICE},
    [OPTION_CONCURRENCY] = {15, .values = "1|4"},
    /* Real sockets take real time, and never give the same figures twice. */
    [OPTION_MODE] = {10, .values = "sim"},
    [OPTION_TLS_SUITE] = {10, .values = "ml-dsa-65|rsa-2048"},
    [OPTION_TLS_KEX] = {10, .values = EVERY_CHOICE},
    [OPTION_LINK] = {10, .values = "lan|continental"},
    [OPTION_RTT_MS] = {100, .values = "5ms|40ms|150ms", .other = "77ms"},
    [OPTION_RATE_BPS] = {100, .values = "200kbit|2Mbit|100Mbit", .other = "700kbit"},
    [OPTION_LOSS] = {10, .values = "0.5%|2%"},
    [OPTION_JITTER_MS] = {10, .values = "1ms|15ms"},
    [OPTION_QUEUE_BYTES] = {8, .values = "20kB|1MB"},
    [OPTION_TCP_WINDOW_BYTES] = {8, .values = "32KiB|1MiB"},
    [OPTION_SEND_BUFFER_BYTES] = {10, .values = "64KiB|4MiB"},
    [OPTION_SHAPER] = {50, .values = EVERY_CHOICE, .needs_sockets = true},
    [OPTION_REPEAT] = {5, .values = "2"},
    [OPTION_PROTOCOL_MIX] = {15, .values = "rrdp:3,rsync:1|rrdp:1,erik-prefetch:1"},
    [OPTION_PROTOCOL] = {100, .values = EVERY_CHOICE, .other = "rrdp"},
};

const char *pick(struct rng *rng, const char *alternatives)
{
    uint64_t count = 1;
    for (const char *at = alternatives; *at != '\0'; at++)
        count += *at == '|';
    struct span rest = span_of_text(alternatives);
    for (uint64_t skipped = rng_below(rng, count); skipped > 0; skipped--)
        span_take_until(&rest, '|');
    const struct span chosen = span_take_until(&rest, '|');
    return text("%.*s", SPAN_ARGS(chosen));
}

const char *pick_choice(struct rng *rng, enum option_id id)
{
    size_t count = 0;
    while (option_choice(option_of(id), count) != NULL)
        count++;
    return option_choice(option_of(id), rng_below(rng, count));
}

const char *combination_line(const struct combination *self)
{
    const char *line = "run --jobs 1";
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        for (struct span rest = span_of_text(self->given[id] ? self->given[id] : "");
             rest.len > 0;) {
            const struct span word = span_take_until(&rest, ' ');
            line = text("%s --%s=%.*s", line, option_of(id)->name, SPAN_ARGS(word));
        }
    }
    return line;
}

static void give(struct settings *settings, enum option_id id, const char *words)
{
    for (struct span rest = span_of_text(words != NULL ? words : ""); rest.len > 0;)
        MUST(settings_add(settings, id, span_take_until(&rest, ' '), ERR));
}

const char *sample_values(enum option_id id)
{
    if (samples[id].values == NULL || strcmp(samples[id].values, EVERY_CHOICE) != 0)
        return samples[id].values;
    const char *values = option_choice(option_of(id), 0);
    for (size_t i = 1; option_choice(option_of(id), i) != NULL; i++)
        values = text("%s|%s", values, option_choice(option_of(id), i));
    return values;
}

const char *pick_sample(struct rng *rng, enum option_id id)
{
    return pick(rng, sample_values(id));
}

void samples_write_files(void)
{
    if (!fs_is_vacant("old"))
        return;
    must_run("rpkisim corpus --shape many-cas --cas 5 --roas 25 --out old");
    must_run("rpkisim corpus --shape many-cas --cas 5 --roas 25 --churn 30% --out new");
}

static const char *draw_axis(struct rng *rng, enum option_id id, const struct cell *cell)
{
    if (!needs_admit(option_of(id)->needs, cell) || rng_below(rng, 100) >= samples[id].percent)
        return NULL;
    const char *value = pick_sample(rng, id);
    /* Any warm-up would use all of the sample history, which is refused. */
    if (id == OPTION_WARM_UP_S && cell->settings->of[OPTION_FROM].values.count > 1)
        return "0s";
    return id == OPTION_ONLY_HOST && cell->has.from ? GENERATED_HOST : value;
}

struct combination combination_draw(struct rng *rng, const struct combination *fixed)
{
    samples_write_files();
    struct combination self = {0};
    struct settings settings = {.command = COMMAND_RUN};
    struct cell cell = {.settings = &settings};
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        const char *value = fixed->given[id] != NULL ? fixed->given[id] : draw_axis(rng, id, &cell);
        if (value == NULL || strcmp(value, LEFT_OUT) == 0)
            continue;
        self.given[id] = value;
        give(&settings, id, value);
        MUST(settings_read_shapes(&settings, ERR));
        cell_set(&cell, id, settings_value(&settings, id));
    }
    settings_free(&settings);
    return self;
}

static void note_warning(void *context, const char *message)
{
    const char **warnings = context;
    *warnings = text("%s%s\n", *warnings, message);
}

/* `warnings` may be NULL. */
static bool check(const struct combination *self, const char **warnings)
{
    struct settings settings = {.command = COMMAND_RUN};
    struct matrix matrix = {0};
    for (enum option_id id = 0; id < AXIS_COUNT; id++)
        give(&settings, id, self->given[id]);
    bool ok = settings_resolve(&settings, ERR) && matrix_expand(&settings, &matrix, ERR);
    for (size_t i = 0; ok && i < matrix.cells.count; i++)
        ok = repository_check(&matrix.cells.items[i], ERR) &&
             cell_check(&matrix.cells.items[i], ERR);
    if (ok && warnings != NULL)
        idle_options_warn(&settings, &matrix,
                          (struct warner){.warn = note_warning, .context = (void *)warnings});
    matrix_free(&matrix);
    settings_free(&settings);
    return ok;
}

bool combination_is_allowed(const struct combination *self)
{
    return check(self, NULL);
}

const char *combination_warnings(const struct combination *self)
{
    const char *warnings = "";
    MUST(check(self, &warnings));
    return warnings;
}
