#include "sim/tools/draft_model.h"

#include "base/encoding.h"
#include "sim/config/draft_sizes.h"
#include "sim/workload/repository.h"

/* Sums over a set of files, of all that any protocol's rule needs. */
struct file_sums {
    uint64_t files;
    uint64_t bytes;
    uint64_t path_bytes;
    uint64_t base64_bytes;
    uint64_t rsync_chunks;
};

static void add_files(struct file_sums *totals, uint64_t count, uint64_t path_bytes, uint64_t size)
{
    totals->files += count;
    totals->bytes += count * size;
    totals->path_bytes += count * path_bytes;
    totals->base64_bytes += count * base64_length(size);
    totals->rsync_chunks += count * ((size + 32767) / 32768);
}

/* The first `count` ROAs, whose numbers are written with four digits or more. */
static void add_roas(struct file_sums *totals, uint64_t count, uint64_t size)
{
    uint64_t path_bytes = strlen("roas/route-0000.roa");
    for (uint64_t first = 0, end = 10000; first < count; first = end, end *= 10)
        add_files(totals, MIN_OF(count, end) - first, path_bytes++, size);
}

/* What an update rewrites: the child's manifest and CRL, and some ROAs. */
static struct file_sums rewritten(const struct draft_sizes *sizes, uint64_t roas, uint64_t replaced)
{
    struct file_sums totals = {0};
    add_files(&totals, 1, strlen("child.mft"),
              sizes->manifest + sizes->added_to_child_manifest * roas / 1000);
    add_files(&totals, 1, strlen("child.crl"), sizes->crl);
    add_roas(&totals, replaced, sizes->roa);
    return totals;
}

static struct file_sums everything(const struct draft_sizes *sizes, uint64_t roas)
{
    struct file_sums totals = rewritten(sizes, roas, roas);
    add_files(&totals, 1, strlen("ta.cer"), sizes->certificate);
    add_files(&totals, 1, strlen("child.cer"), sizes->certificate);
    add_files(&totals, 1, strlen("ta.crl"), sizes->crl);
    add_files(&totals, 1, strlen("child-previous.crl"), sizes->crl);
    add_files(&totals, 1, strlen("ta.mft"), sizes->manifest);
    add_files(&totals, 1, strlen("child-previous.mft"), sizes->manifest);
    return totals;
}

struct draft_cost {
    uint64_t requests;
    uint64_t down;
    uint64_t up;
};

static struct draft_cost erik_cost(const struct file_sums *sent)
{
    enum { INDEX = 113, PARTITION = 233 };
    return sent->files == 0
               ? (struct draft_cost){1, INDEX, 0}
               : (struct draft_cost){2 + sent->files, INDEX + PARTITION + sent->bytes, 0};
}

static struct draft_cost rrdp_cost(const struct file_sums *sent, bool is_initial)
{
    enum { NOTIFICATION = 184, SNAPSHOT_ENVELOPE = 104, DELTA_ENVELOPE = 98, PER_FILE = 64 };
    const uint64_t body = (is_initial ? SNAPSHOT_ENVELOPE : DELTA_ENVELOPE) +
                          PER_FILE * sent->files + sent->path_bytes + sent->base64_bytes;
    return sent->files == 0 ? (struct draft_cost){1, NOTIFICATION, 0}
                            : (struct draft_cost){2, NOTIFICATION + body, 0};
}

/* openrsync at protocol 29, copying locally with -a --checksum --delete. */
static struct draft_cost rsync_cost(const struct file_sums *all, const struct file_sums *sent,
                                    bool is_initial)
{
    enum { PER_ENTRY = 25, CHECKSUM = 16, LIST_END = 33, FIXED_DOWN = 45, FIXED_UP = 20 };
    enum { FILE_DOWN = 42, PER_CHUNK = 4, FILE_UP = 22, NEW_FOLDER = 6, FOLDERS = 2 };
    const uint64_t list = PER_ENTRY * (all->files + FOLDERS) + all->path_bytes + strlen(".") +
                          strlen("roas") + CHECKSUM * all->files + LIST_END;
    const uint64_t folders = is_initial ? NEW_FOLDER : 0;
    return (struct draft_cost){1,
                               list + FIXED_DOWN + folders + sent->bytes + FILE_DOWN * sent->files +
                                   PER_CHUNK * sent->rsync_chunks,
                               FIXED_UP + folders + FILE_UP * sent->files};
}

static void add_record(const struct cell *cell, const struct draft_sizes *sizes,
                       struct sheet *records)
{
    const enum scenario scenario = cell->scenario;
    const bool is_initial = scenario == SCENARIO_INITIAL;
    const uint64_t roas = cell->roas;
    const struct file_sums all = everything(sizes, roas);
    struct file_sums sent = is_initial ? all : (struct file_sums){0};
    if (scenario == SCENARIO_ONE_ROA || scenario == SCENARIO_CHURN)
        sent =
            rewritten(sizes, roas, scenario == SCENARIO_CHURN ? share_count(cell->churn, roas) : 1);

    const struct protocol *protocol = cell->protocol;
    struct draft_cost cost = {1, sent.bytes, 0};
    if (protocol->family == FAMILY_RSYNC)
        cost = rsync_cost(&all, &sent, is_initial);
    else if (protocol->family == FAMILY_RRDP)
        cost = rrdp_cost(&sent, is_initial);
    else if (!protocol->prefetches)
        cost = erik_cost(&sent);
    else if (!is_initial)
        return; /* the draft prefetches only into an empty cache */

    struct record record = cell_record(cell);
    record.of[FIELD_MODE] = value_text("model");
    record.of[FIELD_COMPRESSION] = value_text("none");
    record.of[FIELD_OUTCOME] = value_text("ok");
    record.of[FIELD_REPO_OBJECTS] = value_integer(all.files);
    record.of[FIELD_REPO_BYTES] = value_integer(all.bytes);
    record.of[FIELD_NEEDED_OBJECTS] = value_integer(sent.files);
    record.of[FIELD_NEEDED_BYTES] = value_integer(sent.bytes);
    record.of[FIELD_REQUESTS] = value_integer(cost.requests);
    record.of[FIELD_PAYLOAD_BASIS] = value_text("modelled");
    record_set_payload(&record, cost.down, cost.up);
    sheet_add_row(records, record.of);
}

bool draft_model_run(const struct matrix *matrix, struct sheet *records, struct error *err)
{
    for (size_t i = 0; i < matrix->cells.count; i++) {
        const struct cell *cell = &matrix->cells.items[i];
        const struct draft_sizes *sizes = draft_sizes_of(cell->suite->name);
        if (sizes != NULL)
            add_record(cell, sizes, records);
    }
    return records->rows.count > 0 ||
           fail(err,
                "--protocol erik-prefetch: the draft accounts for it only in --scenario initial");
}
