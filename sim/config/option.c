#include "sim/config/option.h"

#include "base/text.h"
#include "corpus/generate.h"
#include "corpus/shape.h"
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

static const char *sign_choice(size_t index)
{
    static const char *const words[] = {"filler", "real"};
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

static const char *protocol_choice(size_t index)
{
    return protocol_at(index) != NULL ? protocol_at(index)->name : NULL;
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

enum {
    BUILDS_CORPUS = COMMAND_RUN | COMMAND_CORPUS | COMMAND_SERVE,
    WRITES_FOLDER = COMMAND_RUN | COMMAND_CORPUS | COMMAND_REPORT,
    SYNCS = COMMAND_RUN | COMMAND_SYNC
};

#define IN_TIMELINES .applies = axes_are_timeline, .applies_to = "--scenario timeline"

/* clang-format off */
static const struct option options[OPTION_COUNT] = {
    [OPTION_FROM] = {
        .name = "from", .commands = BUILDS_CORPUS, .kind = OPTION_IS_PATHS, .stage = STAGE_CORPUS, .field = FIELD_FROM, .placeholder = "PATH",
        .help = "A real repository: a cache folder (HOST/MODULE/...), a tar of one, or an RRDP snapshot; "
        "gzipped or not. Repeat it for successive states, or give a folder of snapshots and deltas."},
    [OPTION_SHAPE] = {
        .name = "shape", .commands = BUILDS_CORPUS, .kind = OPTION_IS_CHOICE, .stage = STAGE_CORPUS, .field = FIELD_SHAPE, .placeholder = "NAME",
        .help = "The generated repository's tree of CAs.", .fallback = "single-ca", .choice_at = shape_name,
        .applies = axes_are_generated, .applies_to = "generated repositories"},
    [OPTION_ROAS] = {
        .name = "roas", .commands = BUILDS_CORPUS | COMMAND_MODEL, .kind = OPTION_IS_NUMBER, .stage = STAGE_CORPUS, .field = FIELD_ROAS, .placeholder = "N",
        .help = "How many ROAs it has in all.", .fallback = "1000", .least = 1, .most = 1e7,
        .applies = axes_are_plain_shape, .applies_to = "--shape single-ca and many-cas"},
    [OPTION_CAS] = {
        .name = "cas", .commands = BUILDS_CORPUS, .kind = OPTION_IS_NUMBER, .stage = STAGE_CORPUS, .field = FIELD_CAS, .placeholder = "N",
        .help = "How many child CAs share them, in many-cas.", .fallback = "100", .least = 1, .most = 5e5,
        .applies = axes_have_many_cas, .applies_to = "--shape many-cas"},
    [OPTION_SCALE] = {
        .name = "scale", .commands = BUILDS_CORPUS, .kind = OPTION_IS_NUMBER, .stage = STAGE_CORPUS, .field = FIELD_SCALE, .placeholder = "FACTOR",
        .help = "Shrinks or grows ripe and global.", .fallback = "1", .quantity = QUANTITY_FACTOR, .least = 0.001,
        .most = 100, .applies = axes_are_measured_shape, .applies_to = "--shape ripe and global"},
    [OPTION_SEED] = {
        .name = "seed", .commands = BUILDS_CORPUS, .kind = OPTION_IS_NUMBER, .stage = STAGE_CORPUS, .field = FIELD_SEED, .placeholder = "N",
        .help = "The source of all randomness: the same seed gives the same bytes.", .fallback = "1",
        .most = 999999999999999},
    [OPTION_SUITE] = {
        .name = "suite", .commands = BUILDS_CORPUS | COMMAND_MODEL | COMMAND_SUITES, .kind = OPTION_IS_SUITE, .stage = STAGE_CORPUS,
        .field = FIELD_SUITE, .placeholder = "NAME",
        .help = "The signature algorithms: a choice, ml-dsa-N with +p256, +p384, +p521, +ed25519 or +ed448, "
        "or your own as NAME:KEY_BYTES:SIGNATURE_BYTES. original is a real repository's own.",
        .fallback = "rsa-2048,ml-dsa-65,ml-dsa-65+p256", .choice_at = suite_or_original},
    [OPTION_TA_SUITE] = {
        .name = "ta-suite", .commands = BUILDS_CORPUS, .kind = OPTION_IS_SUITE, .stage = STAGE_CORPUS, .field = FIELD_TA_SUITE, .placeholder = "NAME",
        .help = "Another suite for the keys of trust anchors, or of a real repository's topmost CAs.",
        .fallback = NULL, .choice_at = suite_choice},
    [OPTION_CA_SUITE] = {
        .name = "ca-suite", .commands = BUILDS_CORPUS, .kind = OPTION_IS_SUITE, .stage = STAGE_CORPUS, .field = FIELD_CA_SUITE, .placeholder = "NAME",
        .help = "Another suite for the keys of the other CAs.", .fallback = NULL, .choice_at = suite_choice},
    [OPTION_EE_SUITE] = {
        .name = "ee-suite", .commands = BUILDS_CORPUS, .kind = OPTION_IS_SUITE, .stage = STAGE_CORPUS, .field = FIELD_EE_SUITE, .placeholder = "NAME",
        .help = "Another suite for the keys of ROAs and manifests, or null for the Null Scheme.",
        .fallback = NULL, .choice_at = suite_or_null},
    [OPTION_MIGRATION] = {
        .name = "migration", .commands = BUILDS_CORPUS, .kind = OPTION_IS_CHOICE, .stage = STAGE_CORPUS, .field = FIELD_MIGRATION, .placeholder = "NAME",
        .help = "A stage on the way from RSA to the suite: subtrees publish under both, or have switched.",
        .fallback = NULL, .choice_at = migration_choice},
    [OPTION_MIGRATED] = {
        .name = "migrated", .commands = BUILDS_CORPUS, .kind = OPTION_IS_NUMBER, .stage = STAGE_CORPUS, .field = FIELD_MIGRATED, .placeholder = "SHARE",
        .help = "The share of subtrees that have done so.", .fallback = "100%", .quantity = QUANTITY_SHARE, .most = 1,
        .applies = axes_are_migrating, .applies_to = "--migration parallel and mixed"},
    [OPTION_SIGN] = {
        .name = "sign", .commands = BUILDS_CORPUS, .kind = OPTION_IS_CHOICE, .stage = STAGE_CORPUS, .field = FIELD_SIGN, .placeholder = "NAME",
        .help = "real makes a repository that validators accept; filler is faster, and of the same size.",
        .fallback = "filler", .choice_at = sign_choice, .applies = axes_are_generated, .applies_to = "generated repositories"},
    [OPTION_SCENARIO] = {
        .name = "scenario", .commands = BUILDS_CORPUS | COMMAND_MODEL, .kind = OPTION_IS_CHOICE, .stage = STAGE_HISTORY, .field = FIELD_SCENARIO,
        .placeholder = "NAME", .help = "What the client has, and what changes; replay steps through the --from states.",
        .fallback = "initial,unchanged,one-roa,churn", .choice_at = scenario_name},
    [OPTION_CHURN] = {
        .name = "churn", .commands = BUILDS_CORPUS | COMMAND_MODEL, .kind = OPTION_IS_NUMBER, .stage = STAGE_HISTORY, .field = FIELD_CHURN,
        .placeholder = "SHARE", .help = "The share of ROAs that churn touches.", .fallback = "10%",
        .quantity = QUANTITY_SHARE, .most = 1,
        .applies = axes_are_churn, .applies_to = "--scenario churn"},
    [OPTION_CHURN_KIND] = {
        .name = "churn-kind", .commands = BUILDS_CORPUS, .kind = OPTION_IS_CHOICE, .stage = STAGE_HISTORY, .field = FIELD_CHURN_KIND, .placeholder = "NAME",
        .help = "What it does to them; mixed is a third of each.", .fallback = "replace", .choice_at = churn_kind_name,
        .applies = axes_have_kinds_of_change, .applies_to = "--scenario churn and timeline"},
    [OPTION_CHURN_SPREAD] = {
        .name = "churn-spread", .commands = BUILDS_CORPUS, .kind = OPTION_IS_CHOICE, .stage = STAGE_HISTORY, .field = FIELD_CHURN_SPREAD, .placeholder = "NAME",
        .help = "Whether they are drawn from all CAs, or fill one CA after another.",
        .fallback = "spread", .choice_at = churn_spread_name, .applies = axes_are_churn, .applies_to = "--scenario churn"},
    [OPTION_TARGET_CA] = {
        .name = "target-ca", .commands = BUILDS_CORPUS, .kind = OPTION_IS_TEXT, .stage = STAGE_HISTORY, .field = FIELD_TARGET_CA, .placeholder = "CA",
        .help = "The CA of one-roa or rollover: median or largest by its ROAs, or a name such as ca-7.",
        .fallback = TARGET_MEDIAN, .applies = axes_have_target, .applies_to = "--scenario one-roa and rollover"},
    [OPTION_NEW_SUITE] = {
        .name = "new-suite", .commands = BUILDS_CORPUS, .kind = OPTION_IS_SUITE, .stage = STAGE_HISTORY, .field = FIELD_NEW_SUITE, .placeholder = "NAME",
        .help = "The suite of a rollover, or of a timeline's wave of migration.", .fallback = NULL, .choice_at = suite_choice,
        .applies = axes_change_suites, .applies_to = "--scenario rollover and timeline"},
    [OPTION_REISSUE_SHARE] = {
        .name = "reissue-share", .commands = BUILDS_CORPUS, .kind = OPTION_IS_NUMBER, .stage = STAGE_HISTORY, .field = FIELD_REISSUE_SHARE,
        .placeholder = "SHARE", .help = "The share of CAs that meanwhile only reissue their manifest and CRL.", .fallback = "0%",
        .quantity = QUANTITY_SHARE, .most = 1,
        .applies = axes_change_roas, .applies_to = "--scenario one-roa and churn"},
    [OPTION_DURATION] = {
        "duration", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_HISTORY, FIELD_DURATION_S, "TIME",
        "How long a timeline is; for a real history, by default all of it.", "24h",
        .quantity = QUANTITY_PERIOD, .least = 60, .most = MOST_DURATION_S, IN_TIMELINES},
    [OPTION_ROA_RATE] = {
        "roa-rate", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_HISTORY, FIELD_ROA_RATE, "SHARE",
        "The share of ROAs that change in a day.", "1%", .quantity = QUANTITY_SHARE, .most = 1,
        IN_TIMELINES},
    [OPTION_PUBLISHER] = {
        "publisher", COMMAND_RUN, OPTION_IS_CHOICE, STAGE_HISTORY, FIELD_PUBLISHER, "NAME",
        "When repositories reissue manifests, make deltas and drop them.", PUBLISHER_BCP,
        profile_publisher_name, IN_TIMELINES},
    [OPTION_REISSUE] = {
        "reissue", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_HISTORY, FIELD_REISSUE_S, "TIME",
        "How often a CA reissues its manifest and CRL, in place of the publisher's timer.",
        .quantity = QUANTITY_PERIOD, .least = 60, .most = 86400, IN_TIMELINES},
    [OPTION_EVENT] = {
        "event", COMMAND_RUN, OPTION_IS_TEXT, STAGE_HISTORY, FIELD_EVENT, "EVENT",
        "rrdp-reset@2h, rrdp-outage@2h+30m, migration@2h+6h (to --new-suite, or else ml-dsa-65), "
        "several of them with spaces between, or none.", IN_TIMELINES},
    [OPTION_FAULT] = {
        .name = "fault", .commands = COMMAND_RUN, .kind = OPTION_IS_TEXT, .stage = STAGE_HISTORY, .field = FIELD_FAULT, .placeholder = "KIND[:RATE]",
        .help = "What goes wrong, and how often, such as cut:5%; without a rate, always. The kinds are none, "
        "cut, corrupt, 404, 503, stall, drop, stale, early-delta, changed-delta, serial-back, "
        "mid-publish and touch."},
    [OPTION_SET] = {
        .name = "set", .commands = COMMAND_RUN, .kind = OPTION_IS_OVERRIDES, .stage = STAGE_HISTORY, .field = FIELD_SET, .placeholder = "KEY=VALUE",
        .help = "Overrides a field of a profile, as in publisher.delta-retention=2h,24h or "
        "client.max-rrdp-file=4GiB. Repeat it for more."},
    [OPTION_STEP] = {.name = "step", .commands = 0, .kind = OPTION_IS_NUMBER, .stage = STAGE_RECORD, .field = FIELD_STEP, .applies = axes_are_replay},
    [OPTION_CLIENT_MIX] = {
        "client-mix", COMMAND_RUN, OPTION_IS_PHRASE, STAGE_SYNC, FIELD_CLIENT_MIX, "MIX",
        "Several kinds of relying party, such as routinator:70,rpki-client:30.", IN_TIMELINES},
    [OPTION_CLIENT] = {
        .name = "client", .commands = COMMAND_RUN, .kind = OPTION_IS_CHOICE, .stage = STAGE_SYNC, .field = FIELD_CLIENT, .placeholder = "NAME",
        .help = "The relying party, or all. ideal has HTTP/2 with 100 streams, and no caps or timeouts.",
        .fallback = CLIENT_IDEAL, .choice_at = profile_client_name, .applies = axes_have_no_mix,
        .applies_to = "runs without --client-mix"},
    [OPTION_POLL] = {
        "poll", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_SYNC, FIELD_POLL_S, "TIME",
        "How often each client polls; by default, as its profile does.",
        .quantity = QUANTITY_PERIOD, .least = 1, .most = MOST_DURATION_S, IN_TIMELINES},
    [OPTION_CLIENTS] = {
        "clients", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_SYNC, FIELD_CLIENTS, "N",
        "How many there are. Their polls are evenly staggered.", "1", .least = 1, .most = 1e7,
        IN_TIMELINES},
    [OPTION_COLD_STARTS] = {
        "cold-starts", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_SYNC, FIELD_COLD_STARTS, "SHARE",
        "The share of polls that start from an empty cache.", "0%", .quantity = QUANTITY_SHARE,
        .most = 1, IN_TIMELINES},
    [OPTION_DEADLINE] = {
        "deadline", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_SYNC, FIELD_DEADLINE_S, "TIME",
        "How long a cycle may take, if less than the poll interval.",
        .quantity = QUANTITY_PERIOD, .least = 1, .most = MOST_DURATION_S, IN_TIMELINES},
    [OPTION_RELAY_LAG] = {
        "relay-lag", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_SYNC, FIELD_RELAY_LAG_S, "TIME",
        "How far the Erik relay is behind the repositories.",
        .quantity = QUANTITY_PERIOD, .most = 86400, IN_TIMELINES},
    [OPTION_SERVER_RATE] = {
        "server-rate", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_SYNC, FIELD_SERVER_RATE_BPS, "RATE",
        "What each server can send to all of its clients together, such as 1Gbit.",
        .quantity = QUANTITY_RATE, .least = 1e4, .most = 1e13, IN_TIMELINES},
    [OPTION_RSYNC_SLOTS] = {
        "rsync-slots", COMMAND_RUN, OPTION_IS_NUMBER, STAGE_SYNC, FIELD_RSYNC_SLOTS, "N",
        "How many clients each rsync server takes at once.", .least = 1, .most = 1e5, IN_TIMELINES},
    [OPTION_FIDELITY] = {
        .name = "fidelity", .commands = COMMAND_RUN, .kind = OPTION_IS_CHOICE, .stage = STAGE_SYNC, .field = FIELD_FIDELITY, .placeholder = "NAME",
        .help = "sizes estimates from the sizes of objects, and is for large and long experiments.",
        .fallback = "bytes", .choice_at = fidelity_choice},
    [OPTION_COMPRESSION] = {
        .name = "compression", .commands = SYNCS, .kind = OPTION_IS_CHOICE, .stage = STAGE_SYNC, .field = FIELD_COMPRESSION, .placeholder = "NAME",
        .help = "By default, as the client's profile does. "
        "standard is gzip over HTTP; dictionary is zstd against what the client holds (RFC 9842). "
        "rsync takes all three as -z.", .fallback = "standard", .choice_at = compression_choice},
    [OPTION_HTTP] = {
        .name = "http", .commands = SYNCS, .kind = OPTION_IS_CHOICE, .stage = STAGE_SYNC, .field = FIELD_HTTP, .placeholder = "VERSION",
        .help = "The HTTP version of RRDP and Erik.", .fallback = "2", .choice_at = http_choice},
    [OPTION_CONCURRENCY] = {
        .name = "concurrency", .commands = SYNCS, .kind = OPTION_IS_NUMBER, .stage = STAGE_SYNC, .field = FIELD_CONCURRENCY, .placeholder = "N",
        .help = "Requests at once to an origin; by default, 100 HTTP/2 streams or 8 HTTP/1.1 connections.",
        .least = 1, .most = HTTP_MAX_STREAMS},
    [OPTION_MODE] = {
        .name = "mode", .commands = COMMAND_RUN, .kind = OPTION_IS_CHOICE, .stage = STAGE_SYNC, .field = FIELD_MODE, .placeholder = "NAME",
        .help = "sim runs in process and models time; emu measures real sockets and real rsync.",
        .fallback = "sim", .choice_at = mode_choice},
    [OPTION_TLS_SUITE] = {
        .name = "tls-suite", .commands = COMMAND_RUN, .kind = OPTION_IS_SUITE, .stage = STAGE_SYNC, .field = FIELD_TLS_SUITE, .placeholder = "NAME",
        .help = "Cost the TLS handshake with a server's chain in this suite.", .fallback = NULL, .choice_at = suite_choice,
        .applies = axes_are_simulated, .applies_to = "--mode sim"},
    [OPTION_TLS_KEX] = {
        .name = "tls-kex", .commands = COMMAND_RUN, .kind = OPTION_IS_CHOICE, .stage = STAGE_SYNC, .field = FIELD_TLS_KEX, .placeholder = "NAME",
        .help = "Cost it with this key exchange; otherwise x25519.", .fallback = NULL, .choice_at = key_exchange_choice,
        .applies = axes_are_simulated, .applies_to = "--mode sim"},
    [OPTION_LINK] = {
        .name = "link", .commands = COMMAND_RUN, .kind = OPTION_IS_CHOICE, .stage = STAGE_RECORD, .field = FIELD_LINK, .placeholder = "NAME",
        .help = "A link to time each sync on. The next five options change it, or describe one alone.",
        .fallback = NULL, .choice_at = link_preset_name},
    [OPTION_RTT] = {
        .name = "rtt", .commands = COMMAND_RUN, .kind = OPTION_IS_NUMBER, .stage = STAGE_RECORD, .field = FIELD_RTT_MS, .placeholder = "TIME",
        .help = "The round-trip time, such as 100ms.", .quantity = QUANTITY_DURATION, .most = 10000},
    [OPTION_RATE] = {
        .name = "rate", .commands = COMMAND_RUN, .kind = OPTION_IS_NUMBER, .stage = STAGE_RECORD, .field = FIELD_RATE_BPS, .placeholder = "RATE",
        .help = "The rate each way, such as 20Mbit; otherwise 100Mbit.",
        .quantity = QUANTITY_RATE, .least = 1e4, .most = 1e11},
    [OPTION_LOSS] = {
        .name = "loss", .commands = COMMAND_RUN, .kind = OPTION_IS_NUMBER, .stage = STAGE_RECORD, .field = FIELD_LOSS, .placeholder = "SHARE",
        .help = "The share of packets dropped each way, such as 0.5%.",
        .quantity = QUANTITY_SHARE, .most = 0.25},
    [OPTION_JITTER] = {
        .name = "jitter", .commands = COMMAND_RUN, .kind = OPTION_IS_NUMBER, .stage = STAGE_RECORD, .field = FIELD_JITTER_MS, .placeholder = "TIME",
        .help = "How far a packet's one-way delay varies, up or down.",
        .quantity = QUANTITY_DURATION, .most = 5000},
    [OPTION_QUEUE] = {
        .name = "queue", .commands = COMMAND_RUN, .kind = OPTION_IS_NUMBER, .stage = STAGE_RECORD, .field = FIELD_QUEUE_BYTES, .placeholder = "SIZE",
        .help = "The bottleneck's queue, such as 256kB; otherwise one bandwidth-delay product.",
        .quantity = QUANTITY_SIZE, .least = 3000, .most = 1e10},
    [OPTION_SHAPER] = {
        .name = "shaper", .commands = COMMAND_RUN, .kind = OPTION_IS_CHOICE, .stage = STAGE_RECORD, .field = FIELD_SHAPER, .placeholder = "NAME",
        .help = "What shapes an emulated link; auto prefers tc netem.", .fallback = "auto", .choice_at = shaper_kind_name,
        .applies = axes_are_shaped, .applies_to = "--mode emu with a link"},
    [OPTION_REPEAT] = {
        .name = "repeat", .commands = COMMAND_RUN, .kind = OPTION_IS_NUMBER, .stage = STAGE_RECORD, .field = FIELD_REPEAT, .placeholder = "N",
        .help = "Runs of each emulated cell, or seeds of a simulated timeline; the record has ranges.", .fallback = "1",
        .least = 1, .most = 1000, .applies = axes_are_repeatable, .applies_to = "--mode emu and timelines"},
    [OPTION_PROTOCOL] = {
        .name = "protocol", .commands = SYNCS | COMMAND_MODEL, .kind = OPTION_IS_CHOICE, .stage = STAGE_SYNC, .field = FIELD_PROTOCOL,
        .placeholder = "NAME", .help = "erik fetches by hash alone; erik-prefetch adds snapshot and segment buffers.",
        .fallback = "all", .choice_at = protocol_choice},

    [OPTION_BASE_URL] = {
        .name = "base-url", .commands = COMMAND_CORPUS | COMMAND_SERVE, .kind = OPTION_IS_TEXT, .placeholder = "URL",
        .help = "The URL at which clients will reach the RRDP and Erik files."},
    [OPTION_RSYNC_HOST] = {
        .name = "rsync-host", .commands = COMMAND_CORPUS, .kind = OPTION_IS_TEXT, .placeholder = "HOST",
        .help = "The host, and any port, in a generated repository's rsync URIs; otherwise " GENERATED_HOST "."},
    [OPTION_LISTEN] = {
        .name = "listen", .commands = COMMAND_SERVE, .kind = OPTION_IS_TEXT, .placeholder = "ADDRESS",
        .help = "The IP address to listen on.", .fallback = LOOPBACK_ADDRESS},
    [OPTION_PORT] = {
        .name = "port", .commands = COMMAND_SERVE, .kind = OPTION_IS_NUMBER, .placeholder = "N",
        .help = "The HTTPS port; by default, a free one.", .most = UINT16_MAX},
    [OPTION_RSYNC_PORT] = {
        .name = "rsync-port", .commands = COMMAND_SERVE, .kind = OPTION_IS_NUMBER, .placeholder = "N",
        .help = "The rsync port of the first host; by default, a free one.", .most = UINT16_MAX},
    [OPTION_INTERVAL] = {
        .name = "interval", .commands = COMMAND_SERVE, .kind = OPTION_IS_NUMBER, .placeholder = "TIME",
        .help = "Publish the next step this often, such as 30s, as well as on Enter.",
        .quantity = QUANTITY_DURATION, .least = 10, .most = 864e5},
    [OPTION_CACHE] = {
        .name = "cache", .commands = COMMAND_SYNC, .kind = OPTION_IS_TEXT, .placeholder = "DIR",
        .help = "The folder to keep in sync."},
    [OPTION_CA_FILE] = {
        .name = "ca-file", .commands = COMMAND_SYNC, .kind = OPTION_IS_TEXT, .placeholder = "FILE",
        .help = "Trust these CA certificates, in PEM, in place of the system's."},
    [OPTION_TABLE] = {
        .name = "table", .commands = COMMAND_MODEL, .kind = OPTION_IS_CHOICE, .placeholder = "NAME",
        .help = "transfer is the draft's Table 9, and size its Table 6.", .fallback = "transfer",
        .choice_at = table_choice},
    [OPTION_BENCH] = {
        .name = "bench", .commands = COMMAND_SUITES, .kind = OPTION_IS_SWITCH,
        .help = "Also time signing and verifying, for the suites that the linked OpenSSL offers."},
    [OPTION_JOBS] = {
        .name = "jobs", .commands = COMMAND_RUN, .kind = OPTION_IS_NUMBER, .placeholder = "N",
        .help = "How many cells run side by side; by default, one for each processor.",
        .least = 1, .most = 1024},
    [OPTION_FORMAT] = {
        .name = "format", .commands = SYNCS | COMMAND_REPORT | COMMAND_MODEL | COMMAND_INSPECT | COMMAND_SUITES,
        .kind = OPTION_IS_CHOICE, .placeholder = "NAME", .help = "How results are printed.", .fallback = "table",
        .choice_at = format_name},
    [OPTION_OUT] = {
        .name = "out", .commands = WRITES_FOLDER, .kind = OPTION_IS_TEXT, .placeholder = "DIR",
        .help = "The folder to write to."},
    [OPTION_FORCE] = {
        .name = "force", .commands = WRITES_FOLDER, .kind = OPTION_IS_SWITCH,
        .help = "Replace what an earlier run wrote to that folder."},
    [OPTION_RESUME] = {
        .name = "resume", .commands = COMMAND_RUN, .kind = OPTION_IS_SWITCH,
        .help = "Continue the same experiment in that folder, after an interruption."},
    [OPTION_SHARD] = {
        .name = "shard", .commands = COMMAND_RUN, .kind = OPTION_IS_TEXT, .placeholder = "I/N",
        .help = "Run only part I of N, counting from 1; report merges the parts."},
    [OPTION_DRY_RUN] = {
        .name = "dry-run", .commands = COMMAND_RUN, .kind = OPTION_IS_SWITCH, .help = "Print the number of cells, and stop."},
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
    if (nearest == NULL || least_distance > MAX_OF(name.len / 2, 2))
        return fail(err, "unknown option %s%.*s", dashes, SPAN_ARGS(name));
    return fail(err, "unknown option %s%.*s; did you mean %s%s?", dashes, SPAN_ARGS(name), dashes,
                nearest->name);
}
