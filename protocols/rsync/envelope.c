/*
 * What surrounds the lists, requests and answers of a connection: its opening, frames and closing.
 */
#include "protocols/rsync/rsync.h"
#include "protocols/rsync/wire.h"

/* The opening, as rsync 3.5.0 from Debian sends it. Other builds offer a few names more or less. */
#define GREETING "@RSYNCD: 32.0 sha512 sha256 sha1 md5 md4\n"
#define ACCEPTANCE "@RSYNCD: OK\n"
#define ARGUMENTS "--server\0--sender\0-tre.iLsfxCIvu\0.\0"
#define CHECKSUM_NAMES "xxh128 xxh3 xxh64 md5 md4 sha1"
#define COMPRESSION_NAMES "zstd lz4 zlibx zlib"
#define ONLY_THE_DAEMON_OFFERS " none"

#define LENGTH_OF(literal) (sizeof(literal) - 1)

enum {
    /* After the opening, each write has a header, and holds at most rsync's output buffer. */
    FRAME_HEADER_BYTES = 4,
    FRAME_BYTES = 64 << 10,
    /* TCP, greeting, module, arguments, names, file list, and two turns to close. */
    IDLE_ROUND_TRIPS = 8,
};

static uint64_t frame_headers(uint64_t bytes)
{
    return (bytes + FRAME_BYTES - 1) / FRAME_BYTES * FRAME_HEADER_BYTES;
}

static void charge_opening(const struct rsync_setup *setup, struct ledger *ledger)
{
    enum { COMPATIBILITY_FLAGS = 2, SEED = 4, EMPTY_FILTER_LIST = FRAME_HEADER_BYTES + 4 };
    const size_t module = strlen(setup->module->name);
    uint64_t up = LENGTH_OF(GREETING) + module + LENGTH_OF("\n") + LENGTH_OF(ARGUMENTS) + module +
                  LENGTH_OF("/\0\0") + 1 + LENGTH_OF(CHECKSUM_NAMES) + EMPTY_FILTER_LIST +
                  setup->filters * (4 + LENGTH_OF("+ *.cer"));
    uint64_t down = LENGTH_OF(GREETING ACCEPTANCE) + COMPATIBILITY_FLAGS + 1 +
                    LENGTH_OF(CHECKSUM_NAMES ONLY_THE_DAEMON_OFFERS) + SEED;
    if (setup->compresses) {
        up += LENGTH_OF("z") + 1 + LENGTH_OF(COMPRESSION_NAMES);
        down += 1 + LENGTH_OF(COMPRESSION_NAMES ONLY_THE_DAEMON_OFFERS);
    }
    ledger_charge(ledger, PURPOSE_METADATA, up, down);
}

void rsync_charge_envelope(const struct rsync_setup *setup, const struct rsync_totals *totals,
                           struct ledger *ledger)
{
    enum { LATER_PHASES = 2, FRAMES_EACH_WAY = 3, OTHER_DELETION_KINDS = 4, LAST_GOODBYE = 1 };
    const struct rsync_folder_turn *turns = &totals->turns;
    charge_opening(setup, ledger);

    /* The daemon echoes the end of each list and phase, the deletion counts, and a goodbye. */
    SCOPED(buf_free) struct buf numbers = {0};
    struct rsync_indexes indexes = RSYNC_INDEXES_INIT;
    rsync_put_index(&numbers, &indexes, RSYNC_DELETION_COUNTS);
    rsync_put_varying(&numbers, totals->deletions, 1);
    const uint64_t both_ways = totals->folders + LATER_PHASES + numbers.len + OTHER_DELETION_KINDS +
                               1 + (uint64_t)FRAMES_EACH_WAY * FRAME_HEADER_BYTES;

    const uint64_t statistics[] = {turns->request_bytes, turns->list_bytes + turns->answer_bytes,
                                   totals->module_bytes, 1 /* ms to build the list */,
                                   0 /* ms to send it */};
    buf_clear(&numbers);
    for (size_t i = 0; i < COUNT_OF(statistics); i++)
        rsync_put_varying(&numbers, statistics[i], 3);
    ledger_charge(ledger, PURPOSE_METADATA,
                  both_ways + LAST_GOODBYE + frame_headers(turns->request_bytes),
                  both_ways + numbers.len + frame_headers(turns->list_bytes) +
                      frame_headers(turns->answer_bytes));

    const uint64_t round_trips =
        (uint64_t)IDLE_ROUND_TRIPS + (turns->request_bytes > 0) + (totals->retries > 0);
    ledger->requests++;
    ledger->connections++;
    ledger->round_trips = MAX_OF(ledger->round_trips, round_trips);
}

void rsync_charge_refusal(const struct location *module, struct ledger *ledger)
{
    ledger_charge(ledger, PURPOSE_METADATA,
                  LENGTH_OF(GREETING) + strlen(module->name) + LENGTH_OF("\n"),
                  LENGTH_OF(GREETING "@ERROR: max connections (10) reached -- try again later\n"));
    ledger->connections++;
    ledger->round_trips = MAX_OF(ledger->round_trips, (uint64_t)RSYNC_REFUSAL_ROUND_TRIPS);
}
