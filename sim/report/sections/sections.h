/* Every section that a report can have. */
#pragma once

#include "sim/report/analysis/analysis.h"
#include "sim/report/text/section.h"

enum section_id {
    SECTION_EXTERNAL,
    SECTION_EXTERNAL_OUTCOMES,
    SECTION_EXTERNAL_PREDICTION,
    SECTION_EXTERNAL_HABITS,
    SECTION_STEPS,
    SECTION_CAPS,
    SECTION_YEARS,
    SECTION_LARGEST_FIT,
    SECTION_LOGGED,
    SECTION_SNAPSHOTS,
    SECTION_TIMELINE,
    SECTION_VERDICT,
    SECTION_BILL,
    SECTION_FIRST_BREAKS,
    SECTION_PATH,
    SECTION_CHOICES,
    SECTION_KNOBS,
    SECTION_FINDINGS,
    SECTION_BYTES,
    SECTION_BYTE_CROSSINGS,
    SECTION_FLOOR,
    SECTION_TIME,
    SECTION_TIME_CROSSINGS,
    SECTION_LIMITS,
    SECTION_FAILURES,
    SECTION_CLIENTS,
    SECTION_SERVERS,
    SECTION_ORIGIN,
    SECTION_RELAY,
    SECTION_REPOSITORIES,
    SECTION_PARTS,
    REPORT_SECTION_COUNT
};

/* Whether it is of an external client, whose report has no others. */
bool section_is_external(enum section_id id);
/* It is empty if the experiment has nothing of its kind. The caller frees it. */
struct section section_make(enum section_id id, const struct analysis *analysis);

/* SECTION_KNOBS of --vary each, with so few columns that a terminal shows it as one table. */
struct section knobs_in_short(const struct analysis *analysis);

/* Appends CSV with a line for each repository of each record; nothing if no record has any. */
void bill_add_repositories_csv(struct buf *out, const struct analysis *analysis);

/* What fills each. They are in the files that bear their names. */
typedef void section_filler(struct section *section, const struct analysis *analysis);

section_filler external_client_table, external_client_outcomes, external_client_prediction,
    external_client_habits;
section_filler verdict_table, first_breaks_list, largest_fit_list;
section_filler logged_table, snapshots_table;
section_filler bill_table, bill_by_repository;
section_filler forecast_caps, forecast_table;
section_filler knobs_table, designs_path, designs_in_words;
section_filler findings_summary, findings_byte_crossings, findings_time_crossings;
section_filler side_by_side_bytes, side_by_side_floor, side_by_side_time;
section_filler troubles_limits, troubles_failures;
section_filler load_in_short, load_of_clients, load_of_servers, load_of_origin, load_of_relay;
section_filler breakdown_of_steps, breakdown_of_bytes;
