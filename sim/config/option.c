#include "sim/config/option.h"

#include "base/text.h"
#include "corpus/shape/generate.h"
#include "corpus/shape/shape.h"
#include "netem/io/http_session.h"
#include "netem/io/socket.h"
#include "netem/testbed/network.h"
#include "protocols/common/trace.h"
#include "protocols/protocol.h"
#include "sim/config/axes.h"
#include "sim/config/format_names.h"
#include "sim/config/profile.h"
#include "sim/config/scenario_names.h"

static const char *word_at(const char *const *words, size_t count, size_t index)
{
    return index < count ? words[index] : NULL;
}

static const char *suite_choice(size_t index)
{
    return suite_at(index) != NULL ? suite_at(index)->name : NULL;
}

static const char *suite_choice_or(const char *last, size_t index)
{
    return index > 0 && suite_at(index - 1) != NULL && suite_at(index) == NULL
               ? last
               : suite_choice(index);
}

static const char *suite_or_original(size_t index)
{
    return suite_choice_or(SUITE_ORIGINAL, index);
}

static const char *suite_or_null(size_t index)
{
    return suite_choice_or(SUITE_NULL, index);
}

static const char *migration_choice(size_t index)
{
    static const char *const words[] = {"none", "parallel", "mixed"};
    return word_at(words, COUNT_OF(words), index);
}

static const char *aggregation_choice(size_t index)
{
    static const char *const words[] = {"none", "by-as"};
    return word_at(words, COUNT_OF(words), index);
}

static const char *sign_choice(size_t index)
{
    static const char *const words[] = {"filler", "real", "anchor"};
    return word_at(words, COUNT_OF(words), index);
}

static const char *key_exchange_choice(size_t index)
{
    static const char *const words[] = {[KEX_X25519] = "x25519",
                                        [KEX_X25519_MLKEM768] = "x25519-mlkem768",
                                        [KEX_MLKEM1024] = "mlkem1024"};
    return word_at(words, COUNT_OF(words), index);
}

static const char *table_choice(size_t index)
{
    static const char *const words[] = {"transfer", "size"};
    return word_at(words, COUNT_OF(words), index);
}

static const char *vary_choice(size_t index)
{
    static const char *const words[] = {"product", VARY_EACH};
    return word_at(words, COUNT_OF(words), index);
}

static const char *protocol_choice(size_t index)
{
    return protocol_at(index) != NULL ? protocol_at(index)->name : NULL;
}

static bool runs_only_if_named(size_t index)
{
    return protocol_at(index)->runs_only_if_named;
}

static const char *fidelity_choice(size_t index)
{
    static const char *const words[] = {"bytes", "sizes"};
    return word_at(words, COUNT_OF(words), index);
}

static const char *compression_choice(size_t index)
{
    static const char *const words[] = {"none", "standard", "zstd", "dictionary"};
    return word_at(words, COUNT_OF(words), index);
}

static const char *mode_choice(size_t index)
{
    static const char *const words[] = {"sim", "emu"};
    return word_at(words, COUNT_OF(words), index);
}

static const char *http_choice(size_t index)
{
    static const char *const words[] = {[HTTP_2] = "2", [HTTP_1_1] = "1.1"};
    return word_at(words, COUNT_OF(words), index);
}

static const char *usual_workload(const struct value *cell, size_t state_count)
{
    if (state_count > 1)
        return NULL;
    return axes_are_measured_shape(cell) ? WORKLOAD_MEASURED : WORKLOAD_UNIFORM;
}

static const char *usual_publisher(const struct value *cell, size_t state_count)
{
    (void)state_count;
    return axes_change_uniformly(cell) ? PUBLISHER_BCP : NULL;
}

enum {
    BUILDS_CORPUS = COMMANDS_EXPERIMENT | COMMAND_CORPUS | COMMAND_SERVE,
    WRITES_OUT = COMMANDS_EXPERIMENT | COMMAND_CORPUS | COMMAND_REPORT | COMMAND_FIT,
    PRINTS = COMMAND_REPORT | COMMAND_MODEL | COMMAND_INSPECT | COMMAND_SUITES | COMMAND_FIT |
             COMMAND_MEASURE | COMMAND_COMPARE,
    SYNCS = COMMAND_RUN | COMMAND_SYNC
};

#define SETTING(flag, for_commands, of_kind)                                                       \
    .name = (flag), .commands = (for_commands), .kind = (of_kind)
#define AXIS(flag, for_commands, of_kind, at_stage, in_field)                                      \
    SETTING(flag, for_commands, of_kind), .stage = (at_stage), .field = (in_field)
#define IN_TIMELINES .applies = axes_are_timeline, .applies_to = "--scenario timeline"

/* clang-format off */
static const struct option options[OPTION_COUNT] = {
    [OPTION_FROM] = {
        AXIS("from", BUILDS_CORPUS, OPTION_IS_PATHS, STAGE_CORPUS, FIELD_FROM),
        .placeholder = "PATH",
        .help = "A real repository: a cache folder (HOST/MODULE/...), a tar of one, or an RRDP "
                "snapshot; gzipped or not. Repeat it for successive states, or give a folder of "
                "snapshots and deltas."},
    [OPTION_NOW] = {
        AXIS("now", BUILDS_CORPUS | COMMAND_INSPECT, OPTION_IS_TIME, STAGE_CORPUS, FIELD_NOW),
        .placeholder = "DATE",
        .help = "When real data is judged, such as 2026-03-20T12:00Z; by default, at its newest "
                "manifest that is not misdated.",
        .applies = axes_are_real, .applies_to = "real repositories, from --from"},
    [OPTION_SHAPE] = {
        AXIS("shape", BUILDS_CORPUS, OPTION_IS_CHOICE, STAGE_CORPUS, FIELD_SHAPE),
        .placeholder = "NAME", .help = "The generated repository's tree of CAs.",
        .fallback = "single-ca", .choice_at = shape_name, .applies = axes_are_generated,
        .applies_to = "generated repositories"},
    [OPTION_ROAS] = {
        AXIS("roas", BUILDS_CORPUS | COMMAND_MODEL, OPTION_IS_NUMBER, STAGE_CORPUS, FIELD_ROAS),
        .placeholder = "N", .help = "How many ROAs it has in all.", .fallback = "1000", .least = 1,
        .most = 1e7, .applies = axes_are_plain_shape,
        .applies_to = "--shape single-ca and many-cas"},
    [OPTION_CAS] = {
        AXIS("cas", BUILDS_CORPUS, OPTION_IS_NUMBER, STAGE_CORPUS, FIELD_CAS), .placeholder = "N",
        .help = "How many child CAs share them, in many-cas.", .fallback = "100", .least = 1,
        .most = 5e5, .applies = axes_have_many_cas, .applies_to = "--shape many-cas"},
    [OPTION_SCALE] = {
        AXIS("scale", BUILDS_CORPUS, OPTION_IS_NUMBER, STAGE_CORPUS, FIELD_SCALE),
        .placeholder = "FACTOR", .help = "Shrinks or grows ripe and global.", .fallback = "1",
        .quantity = QUANTITY_FACTOR, .least = 0.001, .most = 100,
        .applies = axes_are_measured_shape, .applies_to = "--shape ripe and global"},
    [OPTION_SEED] = {
        AXIS("seed", BUILDS_CORPUS, OPTION_IS_NUMBER, STAGE_CORPUS, FIELD_SEED),
        .placeholder = "N",
        .help = "The source of all randomness: the same seed gives the same bytes.",
        .fallback = "1", .most = 999999999999999},
    [OPTION_SUITE] = {
        AXIS("suite", BUILDS_CORPUS | COMMAND_MODEL | COMMAND_SUITES, OPTION_IS_SUITE,
             STAGE_CORPUS, FIELD_SUITE), .placeholder = "NAME",
        .help = "The signature algorithms: a choice, ml-dsa-N with +p256, +p384, +p521, +ed25519 "
                "or +ed448, or your own as NAME:KEY_BYTES:SIGNATURE_BYTES. original is a real "
                "repository's own.", .fallback = "rsa-2048,ml-dsa-65,ml-dsa-65+p256",
        .choice_at = suite_or_original},
    [OPTION_TA_SUITE] = {
        AXIS("ta-suite", BUILDS_CORPUS, OPTION_IS_SUITE, STAGE_CORPUS, FIELD_TA_SUITE),
        .placeholder = "NAME",
        .help = "Another suite for the keys of trust anchors, or of a real repository's topmost "
                "CAs.", .choice_at = suite_choice},
    [OPTION_CA_SUITE] = {
        AXIS("ca-suite", BUILDS_CORPUS, OPTION_IS_SUITE, STAGE_CORPUS, FIELD_CA_SUITE),
        .placeholder = "NAME", .help = "Another suite for the keys of the other CAs.",
        .choice_at = suite_choice},
    [OPTION_EE_SUITE] = {
        AXIS("ee-suite", BUILDS_CORPUS, OPTION_IS_SUITE, STAGE_CORPUS, FIELD_EE_SUITE),
        .placeholder = "NAME",
        .help = "Another suite for the keys of ROAs and manifests, or null for the Null Scheme.",
        .choice_at = suite_or_null},
    [OPTION_MIGRATION] = {
        AXIS("migration", BUILDS_CORPUS, OPTION_IS_CHOICE, STAGE_CORPUS, FIELD_MIGRATION),
        .placeholder = "NAME",
        .help = "A stage on the way from RSA to the suite: subtrees publish under both, or have "
                "switched.", .choice_at = migration_choice},
    [OPTION_MIGRATED] = {
        AXIS("migrated", BUILDS_CORPUS, OPTION_IS_NUMBER, STAGE_CORPUS, FIELD_MIGRATED),
        .placeholder = "SHARE", .help = "The share of subtrees that have done so.",
        .fallback = "100%", .quantity = QUANTITY_SHARE, .most = 1, .applies = axes_are_migrating,
        .applies_to = "--migration parallel and mixed"},
    [OPTION_SIGN] = {
        AXIS("sign", BUILDS_CORPUS, OPTION_IS_CHOICE, STAGE_CORPUS, FIELD_SIGN),
        .placeholder = "NAME",
        .help = "real makes a repository that validators accept; filler is faster, and of the "
                "same size. anchor is filler under a valid RSA trust anchor, so that validators fetch "
                "it in any suite.", .fallback = "filler", .choice_at = sign_choice,
        .applies = axes_are_generated, .applies_to = "generated repositories"},
    [OPTION_AGGREGATE_ROAS] = {
        AXIS("aggregate-roas", BUILDS_CORPUS, OPTION_IS_CHOICE, STAGE_CORPUS, FIELD_AGGREGATE_ROAS),
        .placeholder = "NAME",
        .help = "by-as merges each CA's ROAs for one AS into one. RFC 9455 advises against that.",
        .choice_at = aggregation_choice},
    [OPTION_MAX_CA_OBJECTS] = {
        AXIS("max-ca-objects", BUILDS_CORPUS, OPTION_IS_NUMBER, STAGE_CORPUS, FIELD_MAX_CA_OBJECTS),
        .placeholder = "N",
        .help = "Splits a CA that publishes more objects, by moving ROAs and ASPAs to new CAs under its "
                "parent; 0 splits none.", .most = 1e7},
    [OPTION_SCENARIO] = {
        AXIS("scenario", BUILDS_CORPUS | COMMAND_MODEL, OPTION_IS_CHOICE, STAGE_HISTORY,
             FIELD_SCENARIO), .placeholder = "NAME",
        .help = "What the client has, and what changes; replay steps through the --from states.",
        .fallback = "initial,unchanged,one-roa,churn", .choice_at = scenario_name},
    [OPTION_WORKLOAD] = {
        AXIS("workload", COMMAND_RUN, OPTION_IS_CHOICE, STAGE_HISTORY, FIELD_WORKLOAD),
        .placeholder = "NAME",
        .help = "What each repository publishes in a timeline, and when: a choice, or a file from "
                "fit. By default it is measured for ripe and global, and otherwise uniform.",
        .fallback_in = usual_workload, .choice_at = profile_workload_name, .takes_files = true,
        IN_TIMELINES},
    [OPTION_CHURN] = {
        AXIS("churn", BUILDS_CORPUS | COMMAND_MODEL, OPTION_IS_NUMBER, STAGE_HISTORY, FIELD_CHURN),
        .placeholder = "SHARE", .help = "The share of ROAs that churn touches.", .fallback = "10%",
        .quantity = QUANTITY_SHARE, .most = 1, .applies = axes_are_churn,
        .applies_to = "--scenario churn"},
    [OPTION_CHURN_KIND] = {
        AXIS("churn-kind", BUILDS_CORPUS, OPTION_IS_CHOICE, STAGE_HISTORY, FIELD_CHURN_KIND),
        .placeholder = "NAME", .help = "What it does to them; mixed is a third of each.",
        .fallback = "replace", .choice_at = churn_kind_name, .applies = axes_have_kinds_of_change,
        .applies_to = "--scenario churn and --workload uniform"},
    [OPTION_CHURN_SPREAD] = {
        AXIS("churn-spread", BUILDS_CORPUS, OPTION_IS_CHOICE, STAGE_HISTORY, FIELD_CHURN_SPREAD),
        .placeholder = "NAME",
        .help = "Whether they are drawn from all CAs, or fill one CA after another.",
        .fallback = "spread", .choice_at = churn_spread_name, .applies = axes_are_churn,
        .applies_to = "--scenario churn"},
    [OPTION_TARGET_CA] = {
        AXIS("target-ca", BUILDS_CORPUS, OPTION_IS_TEXT, STAGE_HISTORY, FIELD_TARGET_CA),
        .placeholder = "CA",
        .help = "The CA of one-roa or rollover: median or largest by its ROAs, or a name such as "
                "ca-7.", .fallback = TARGET_MEDIAN, .applies = axes_have_target,
        .applies_to = "--scenario one-roa and rollover"},
    [OPTION_NEW_SUITE] = {
        AXIS("new-suite", BUILDS_CORPUS, OPTION_IS_SUITE, STAGE_HISTORY, FIELD_NEW_SUITE),
        .placeholder = "NAME",
        .help = "The suite of a rollover, or of a timeline's migration event.",
        .choice_at = suite_choice, .applies = axes_change_suites,
        .applies_to = "--scenario rollover and timeline"},
    [OPTION_REISSUE_SHARE] = {
        AXIS("reissue-share", BUILDS_CORPUS, OPTION_IS_NUMBER, STAGE_HISTORY, FIELD_REISSUE_SHARE),
        .placeholder = "SHARE",
        .help = "The share of CAs that meanwhile only reissue their manifest and CRL.",
        .fallback = "0%", .quantity = QUANTITY_SHARE, .most = 1, .applies = axes_change_roas,
        .applies_to = "--scenario one-roa and churn"},
    [OPTION_DURATION] = {
        AXIS("duration", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_HISTORY, FIELD_DURATION_S),
        .placeholder = "TIME",
        .help = "How long a timeline is; for a real history, by default all of it.",
        .fallback = "24h", .quantity = QUANTITY_PERIOD, .least = 60, .most = MOST_DURATION_S,
        IN_TIMELINES},
    [OPTION_WARM_UP] = {
        AXIS("warm-up", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_HISTORY, FIELD_WARM_UP_S),
        .placeholder = "TIME",
        .help = "How long repositories publish before the clock starts; by default, until their "
                "lists of deltas are steady.",
        .quantity = QUANTITY_PERIOD, .most = MOST_DURATION_S, IN_TIMELINES},
    [OPTION_ROA_RATE] = {
        AXIS("roa-rate", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_HISTORY, FIELD_ROA_RATE),
        .placeholder = "SHARE",
        .help = "The share of ROAs that change in a day. It implies --workload uniform.",
        .fallback = "1%", .quantity = QUANTITY_SHARE, .most = 1, .applies = axes_change_uniformly,
        .applies_to = "timelines of --workload uniform"},
    [OPTION_PUBLISHER] = {
        AXIS("publisher", COMMAND_RUN, OPTION_IS_CHOICE, STAGE_HISTORY, FIELD_PUBLISHER),
        .placeholder = "NAME",
        .help = "When every repository reissues manifests, makes deltas and drops them: a choice, "
                "or your own file. By default, as the workload says; under uniform, bcp.",
        .fallback_in = usual_publisher, .choice_at = profile_publisher_name, .takes_files = true,
        IN_TIMELINES},
    [OPTION_REISSUE] = {
        AXIS("reissue", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_HISTORY, FIELD_REISSUE_S),
        .placeholder = "TIME",
        .help = "How often a CA reissues its manifest and CRL, in place of the publisher's timer.",
        .quantity = QUANTITY_PERIOD, .least = 60, .most = MOST_REISSUE_S, IN_TIMELINES},
    [OPTION_EVENT] = {
        AXIS("event", COMMAND_RUN, OPTION_IS_TEXT, STAGE_HISTORY, FIELD_EVENT),
        .placeholder = "EVENT",
        .help = "rrdp-reset@2h, rrdp-outage@2h+30m, migration@2h+6h (to --new-suite, or else "
                "ml-dsa-65), several of them with spaces between, or none.", IN_TIMELINES},
    [OPTION_FAULT] = {
        AXIS("fault", COMMANDS_EXPERIMENT | COMMAND_SERVE, OPTION_IS_TEXT, STAGE_HISTORY, FIELD_FAULT),
        .placeholder = "KIND[:RATE]",
        .help = "What goes wrong, and how often, such as cut:5%; without a rate, always. The "
                "kinds are none, cut, corrupt, 404, 503, stall, drop, stale, early-delta, "
                "changed-delta, serial-back, mid-publish and touch."},
    [OPTION_SET] = {
        AXIS("set", BUILDS_CORPUS, OPTION_IS_OVERRIDES, STAGE_HISTORY, FIELD_SET),
        .placeholder = "KEY=VALUE",
        .help = "Overrides a field of a profile or a parameter of Erik, as in "
                "publisher.delta-retention=2h,24h or erik.partitions=4096. Repeat it for more."},
    [OPTION_STEP] = {
        AXIS("step", 0, OPTION_IS_NUMBER, STAGE_RECORD, FIELD_STEP), .applies = axes_are_replay},
    [OPTION_CLIENT_MIX] = {
        AXIS("client-mix", COMMAND_RUN, OPTION_IS_PHRASE, STAGE_SYNC, FIELD_CLIENT_MIX),
        .placeholder = "MIX",
        .help = "Several kinds of relying party, such as routinator:70,rpki-client:30.",
        IN_TIMELINES},
    [OPTION_CLIENT] = {
        AXIS("client", COMMAND_RUN, OPTION_IS_CHOICE, STAGE_SYNC, FIELD_CLIENT),
        .placeholder = "NAME",
        .help = "The relying party: a choice, all, or your own file. ideal has HTTP/2 with 100 "
                "streams, and no caps or timeouts.",
        .fallback = CLIENT_IDEAL, .choice_at = profile_client_name, .takes_files = true,
        .applies = axes_have_no_mix, .applies_to = "runs without --client-mix"},
    [OPTION_POLL] = {
        AXIS("poll", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_SYNC, FIELD_POLL_S),
        .placeholder = "TIME",
        .help = "How often each client polls; by default, as its profile does.",
        .quantity = QUANTITY_PERIOD, .least = 1, .most = MOST_DURATION_S, IN_TIMELINES},
    [OPTION_CLIENTS] = {
        AXIS("clients", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_SYNC, FIELD_CLIENTS),
        .placeholder = "N", .help = "How many there are. Their polls are evenly staggered.",
        .fallback = "1", .least = 1, .most = 1e7, IN_TIMELINES},
    [OPTION_CLIENT_CLASSES] = {
        AXIS("client-classes", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_SYNC, FIELD_CLIENT_CLASSES),
        .placeholder = "N",
        .help = "How many weighted classes stand for the clients of a profile. As many as --clients "
                "follows each one; by default, the load and the servers' limits decide.",
        .least = 1, .most = 1e5, IN_TIMELINES},
    [OPTION_COLD_STARTS] = {
        AXIS("cold-starts", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_SYNC, FIELD_COLD_STARTS),
        .placeholder = "SHARE", .help = "The share of polls that start from an empty cache.",
        .fallback = "0%", .quantity = QUANTITY_SHARE, .most = 1, IN_TIMELINES},
    [OPTION_DEADLINE] = {
        AXIS("deadline", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_SYNC, FIELD_DEADLINE_S),
        .placeholder = "TIME",
        .help = "How long a poll and its signature checks may take, if less than the poll interval.",
        .quantity = QUANTITY_PERIOD, .least = 1, .most = MOST_DURATION_S, IN_TIMELINES},
    [OPTION_RELAY_LAG] = {
        AXIS("relay-lag", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_SYNC, FIELD_RELAY_LAG_S),
        .placeholder = "TIME", .help = "How far the Erik relay is behind the repositories.",
        .quantity = QUANTITY_PERIOD, .most = 86400, IN_TIMELINES},
    [OPTION_CDN] = {
        AXIS("cdn", COMMAND_RUN, OPTION_IS_CHOICE, STAGE_SYNC, FIELD_CDN), .placeholder = "NAME",
        .help = "A CDN before the RRDP servers or the Erik relay: a choice, or your own file.",
        .choice_at = profile_cdn_name, .takes_files = true, IN_TIMELINES},
    [OPTION_SERVER_RATE] = {
        AXIS("server-rate", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_SYNC, FIELD_SERVER_RATE_BPS),
        .placeholder = "RATE",
        .help = "What each server can send to all of its clients together, such as 1Gbit.",
        .quantity = QUANTITY_RATE, .least = 1e4, .most = 1e13, IN_TIMELINES},
    [OPTION_RSYNC_SLOTS] = {
        AXIS("rsync-slots", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_SYNC, FIELD_RSYNC_SLOTS),
        .placeholder = "N", .help = "How many clients each rsync server takes at once.",
        .least = 1, .most = 1e5, IN_TIMELINES},
    [OPTION_PRICE_PER_GB] = {
        AXIS("price-per-gb", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_SYNC, FIELD_PRICE_PER_GB),
        .placeholder = "PRICE",
        .help = "What you pay to send 1 GB, in any currency. It gives a month's cost.",
        .quantity = QUANTITY_MONEY, .most = 1e6, IN_TIMELINES},
    [OPTION_PRICE_PER_MILLION_REQUESTS] = {
        AXIS("price-per-million-requests", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_SYNC,
             FIELD_PRICE_PER_MILLION_REQUESTS), .placeholder = "PRICE",
        .help = "What you pay for a million requests, in the same currency.",
        .quantity = QUANTITY_MONEY, .most = 1e6, IN_TIMELINES},
    [OPTION_FIDELITY] = {
        AXIS("fidelity", COMMAND_RUN, OPTION_IS_CHOICE, STAGE_SYNC, FIELD_FIDELITY),
        .placeholder = "NAME",
        .help = "sizes estimates from the sizes of objects, and is for large and long experiments.",
        .fallback = "bytes", .choice_at = fidelity_choice},
    [OPTION_COMPRESSION] = {
        AXIS("compression", SYNCS, OPTION_IS_CHOICE, STAGE_SYNC, FIELD_COMPRESSION),
        .placeholder = "NAME",
        .help = "By default, as the client's profile does. standard is gzip over HTTP; dictionary "
                "is zstd against what the client holds (RFC 9842). rsync takes all three as -z.",
        .fallback = "standard", .choice_at = compression_choice},
    [OPTION_HTTP] = {
        AXIS("http", SYNCS, OPTION_IS_CHOICE, STAGE_SYNC, FIELD_HTTP), .placeholder = "VERSION",
        .help = "The HTTP version of RRDP and Erik.", .fallback = "2", .choice_at = http_choice},
    [OPTION_CONCURRENCY] = {
        AXIS("concurrency", SYNCS, OPTION_IS_NUMBER, STAGE_SYNC, FIELD_CONCURRENCY),
        .placeholder = "N",
        .help = "Requests at once to an origin; by default, 100 HTTP/2 streams or 8 HTTP/1.1 "
                "connections.", .least = 1, .most = HTTP_MAX_STREAMS},
    [OPTION_MODE] = {
        AXIS("mode", COMMAND_RUN, OPTION_IS_CHOICE, STAGE_SYNC, FIELD_MODE), .placeholder = "NAME",
        .help = "sim runs in process and models time; emu measures real sockets and real rsync.",
        .fallback = "sim", .choice_at = mode_choice},
    [OPTION_TLS_SUITE] = {
        AXIS("tls-suite", COMMAND_RUN, OPTION_IS_SUITE, STAGE_SYNC, FIELD_TLS_SUITE),
        .placeholder = "NAME",
        .help = "Cost the TLS handshake with a server's chain in this suite.",
        .choice_at = suite_choice, .applies = axes_are_simulated, .applies_to = "--mode sim"},
    [OPTION_TLS_KEX] = {
        AXIS("tls-kex", COMMAND_RUN, OPTION_IS_CHOICE, STAGE_SYNC, FIELD_TLS_KEX),
        .placeholder = "NAME", .help = "Cost it with this key exchange; otherwise x25519.",
        .choice_at = key_exchange_choice, .applies = axes_are_simulated,
        .applies_to = "--mode sim"},
    [OPTION_LINK] = {
        AXIS("link", COMMANDS_EXPERIMENT, OPTION_IS_CHOICE, STAGE_RECORD, FIELD_LINK),
        .placeholder = "NAME",
        .help = "A link to time each sync on. The next seven options change it, or describe one "
                "alone.", .choice_at = link_preset_name},
    [OPTION_RTT] = {
        AXIS("rtt", COMMANDS_EXPERIMENT, OPTION_IS_NUMBER, STAGE_RECORD, FIELD_RTT_MS),
        .placeholder = "TIME", .help = "The round-trip time, such as 100ms.",
        .quantity = QUANTITY_DURATION, .most = 10000},
    [OPTION_RATE] = {
        AXIS("rate", COMMANDS_EXPERIMENT, OPTION_IS_NUMBER, STAGE_RECORD, FIELD_RATE_BPS),
        .placeholder = "RATE", .help = "The rate each way, such as 20Mbit; otherwise 100Mbit.",
        .quantity = QUANTITY_RATE, .least = 1e4, .most = 1e11},
    [OPTION_LOSS] = {
        AXIS("loss", COMMANDS_EXPERIMENT, OPTION_IS_NUMBER, STAGE_RECORD, FIELD_LOSS),
        .placeholder = "SHARE", .help = "The share of packets dropped each way, such as 0.5%.",
        .quantity = QUANTITY_SHARE, .most = 0.25},
    [OPTION_JITTER] = {
        AXIS("jitter", COMMANDS_EXPERIMENT, OPTION_IS_NUMBER, STAGE_RECORD, FIELD_JITTER_MS),
        .placeholder = "TIME", .help = "How far a packet's one-way delay varies, up or down.",
        .quantity = QUANTITY_DURATION, .most = 5000},
    [OPTION_QUEUE] = {
        AXIS("queue", COMMANDS_EXPERIMENT, OPTION_IS_NUMBER, STAGE_RECORD, FIELD_QUEUE_BYTES),
        .placeholder = "SIZE",
        .help = "The bottleneck's queue, such as 256kB; otherwise one bandwidth-delay product.",
        .quantity = QUANTITY_SIZE, .least = 3000, .most = 1e10},
    [OPTION_TCP_WINDOW] = {
        AXIS("tcp-window", COMMANDS_EXPERIMENT, OPTION_IS_NUMBER, STAGE_RECORD, FIELD_TCP_WINDOW_BYTES),
        .placeholder = "SIZE", .help = "The client's largest receive window; otherwise 32MiB.",
        .quantity = QUANTITY_SIZE, .least = 16384, .most = 0x1p30},
    [OPTION_SEND_BUFFER] = {
        AXIS("send-buffer", COMMANDS_EXPERIMENT, OPTION_IS_NUMBER, STAGE_RECORD, FIELD_SEND_BUFFER_BYTES),
        .placeholder = "SIZE",
        .help = "The server's largest send buffer; otherwise 64MiB. Untuned, Linux has 4MiB.",
        .quantity = QUANTITY_SIZE, .least = 16384, .most = 0x1p30},
    [OPTION_SHAPER] = {
        AXIS("shaper", COMMANDS_EXPERIMENT, OPTION_IS_CHOICE, STAGE_RECORD, FIELD_SHAPER),
        .placeholder = "NAME", .help = "What shapes an emulated link; auto prefers tc netem.",
        .fallback = "auto", .choice_at = shaper_kind_name, .applies = axes_are_shaped,
        .applies_to = "real sockets with a link"},
    [OPTION_REPEAT] = {
        AXIS("repeat", COMMANDS_EXPERIMENT, OPTION_IS_NUMBER, STAGE_RECORD, FIELD_REPEAT),
        .placeholder = "N",
        .help = "Runs of each cell on real sockets, or seeds of a simulated timeline; the record "
                "has ranges.", .fallback = "1", .least = 1, .most = 1000,
        .applies = axes_are_repeatable, .applies_to = "--mode emu and timelines"},
    [OPTION_PROTOCOL_MIX] = {
        AXIS("protocol-mix", COMMAND_RUN, OPTION_IS_PHRASE, STAGE_SYNC, FIELD_PROTOCOL_MIX),
        .placeholder = "MIX",
        .help = "Several protocols in one population, such as rrdp:90,rsync:10.", IN_TIMELINES},
    [OPTION_PROTOCOL] = {
        AXIS("protocol", SYNCS | COMMAND_MODEL | COMMAND_MEASURE, OPTION_IS_CHOICE, STAGE_SYNC,
             FIELD_PROTOCOL), .placeholder = "NAME",
        .help = "erik fetches by hash alone, and erik-prefetch adds snapshot and segment buffers. "
                "erik-adaptive chooses between those, and is not among all.",
        .fallback = "all", .choice_at = protocol_choice, .is_left_out_of_all = runs_only_if_named,
        .applies = axes_have_one_protocol, .applies_to = "runs without --protocol-mix"},

    [OPTION_COMMAND] = {
        SETTING("command", COMMAND_MEASURE, OPTION_IS_WORDS), .placeholder = "WORD",
        .help = "One word of the command, which usually follows --. In a config, it is a list.",
        .is_saved = true},
    [OPTION_PAYLOADS] = {
        SETTING("payloads", COMMAND_MEASURE, OPTION_IS_TEXT), .placeholder = "FILE",
        .help = "The CSV or CCR that the command writes in {output}. Its ROA payloads are checked.",
        .is_saved = true},
    [OPTION_TIMEOUT] = {
        SETTING("timeout", COMMAND_MEASURE, OPTION_IS_NUMBER), .placeholder = "TIME",
        .help = "When a run counts as hung; by default after a minute, ten times the ideal time, "
                "and 10 ms for each object.", .quantity = QUANTITY_PERIOD, .least = 1,
        .most = 86400, .is_saved = true},
    [OPTION_MAX_INCREASE] = {
        SETTING("max-increase", COMMAND_COMPARE, OPTION_IS_NUMBER), .placeholder = "SHARE",
        .help = "Exit 1 if bytes, requests or time rise by more than this, such as 5%.",
        .quantity = QUANTITY_SHARE, .most = 1},
    [OPTION_BASE_URL] = {
        SETTING("base-url", COMMAND_CORPUS | COMMAND_SERVE, OPTION_IS_TEXT), .placeholder = "URL",
        .help = "The URL at which clients will reach the RRDP and Erik files."},
    [OPTION_RSYNC_HOST] = {
        SETTING("rsync-host", COMMAND_CORPUS, OPTION_IS_TEXT), .placeholder = "HOST",
        .help = "The host, and any port, in a generated repository's rsync URIs; otherwise " GENERATED_HOST "."},
    [OPTION_LISTEN] = {
        SETTING("listen", COMMAND_SERVE, OPTION_IS_TEXT), .placeholder = "ADDRESS",
        .help = "The IP address to listen on.", .fallback = LOOPBACK_ADDRESS},
    [OPTION_PORT] = {
        SETTING("port", COMMAND_SERVE, OPTION_IS_NUMBER), .placeholder = "N",
        .help = "The HTTPS port; by default, a free one.", .most = UINT16_MAX},
    [OPTION_RSYNC_PORT] = {
        SETTING("rsync-port", COMMAND_SERVE, OPTION_IS_NUMBER), .placeholder = "N",
        .help = "The rsync port of the first host; by default, a free one.", .most = UINT16_MAX},
    [OPTION_INTERVAL] = {
        SETTING("interval", COMMAND_SERVE, OPTION_IS_NUMBER), .placeholder = "TIME",
        .help = "Publish the next step this often, such as 30s, as well as on Enter.",
        .quantity = QUANTITY_DURATION, .least = 10, .most = 864e5},
    [OPTION_CACHE] = {
        SETTING("cache", COMMAND_SYNC, OPTION_IS_TEXT), .placeholder = "DIR",
        .help = "The folder to keep in sync."},
    [OPTION_CA_FILE] = {
        SETTING("ca-file", COMMAND_SYNC, OPTION_IS_TEXT), .placeholder = "FILE",
        .help = "Trust these CA certificates, in PEM, in place of the system's."},
    [OPTION_TABLE] = {
        SETTING("table", COMMAND_MODEL, OPTION_IS_CHOICE), .placeholder = "NAME",
        .help = "transfer is the draft's Table 9, and size its Table 6.", .fallback = "transfer",
        .choice_at = table_choice},
    [OPTION_BENCH] = {
        SETTING("bench", COMMAND_SUITES, OPTION_IS_SWITCH),
        .help = "Also time signing and verifying, for the suites that the linked OpenSSL offers."},
    [OPTION_VARY] = {
        SETTING("vary", COMMAND_RUN, OPTION_IS_CHOICE), .placeholder = "NAME",
        .help = "product runs every combination of the lists. each takes their first values as a "
                "baseline, tries each other value alone, and ranks them by what they save.",
        .fallback = "product", .choice_at = vary_choice, .is_saved = true},
    [OPTION_JOBS] = {
        SETTING("jobs", COMMAND_RUN, OPTION_IS_NUMBER), .placeholder = "N",
        .help = "How many cells run side by side; by default, one for each processor.", .least = 1,
        .most = 1024},
    [OPTION_FORMAT] = {
        SETTING("format", SYNCS | PRINTS | COMMAND_SERVE, OPTION_IS_CHOICE),
        .placeholder = "NAME", .help = "How results are printed.", .fallback = "table",
        .choice_at = format_name},
    [OPTION_OUT] = {
        SETTING("out", WRITES_OUT, OPTION_IS_TEXT), .placeholder = "PATH",
        .help = "The folder to write to; for fit, the workload's file."},
    [OPTION_FORCE] = {
        SETTING("force", WRITES_OUT | COMMAND_SYNC, OPTION_IS_SWITCH),
        .help = "Replace what an earlier run wrote there. For sync, take over files that another "
                "URL brought."},
    [OPTION_RESUME] = {
        SETTING("resume", COMMANDS_EXPERIMENT, OPTION_IS_SWITCH),
        .help = "Continue the same experiment in that folder, after an interruption."},
    [OPTION_SHARD] = {
        SETTING("shard", COMMANDS_EXPERIMENT, OPTION_IS_TEXT), .placeholder = "I/N",
        .help = "Run only part I of N, counting from 1; report merges the parts."},
    [OPTION_DRY_RUN] = {
        SETTING("dry-run", COMMANDS_EXPERIMENT, OPTION_IS_SWITCH),
        .help = "Print the number of cells, and stop."},
};
/* clang-format on */

const struct option *option_of(enum option_id id)
{
    return &options[id];
}

bool option_find(struct span name, enum command command, const char *dashes, enum option_id *id,
                 struct error *err)
{
    for (enum option_id each = 0; each < OPTION_COUNT; each++) {
        if (text_is_spelling_of(name, options[each].name))
            name = span_of_text(options[each].name);
    }
    const struct option *nearest = NULL;
    size_t least_distance = SIZE_MAX;
    for (*id = 0; *id < OPTION_COUNT; (*id)++) {
        const struct option *option = &options[*id];
        const size_t distance = text_distance(name, span_of_text(option->name));
        if (distance == 0 && option->commands != 0)
            return (option->commands & command) != 0 ||
                   fail(err, "%s%s is not an option of this command", dashes, option->name);
        if ((option->commands & command) != 0 && distance < least_distance) {
            nearest = option;
            least_distance = distance;
        }
    }
    if (nearest == NULL || !text_is_near(name, least_distance))
        return fail(err, "unknown option %s%.*s", dashes, SPAN_ARGS(name));
    return fail(err, "unknown option %s%.*s; did you mean %s%s?", dashes, SPAN_ARGS(name), dashes,
                nearest->name);
}
