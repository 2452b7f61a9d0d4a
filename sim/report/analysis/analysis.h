/* An experiment's records in each of the forms that its tables, sentences and charts are made from.
 */
#pragma once

#include "sim/report/analysis/view.h"

/* It borrows the records, and owns the rest. */
struct analysis {
    struct rows records;
    /*
     * Means over the seeds. Of --vary each or greedy, these are the baseline and its other suites
     * and scenarios, which say what is asked and are nothing that one could change.
     */
    struct rows rows;
    struct rows timelines;  /* those of `rows` that are */
    struct rows profiles;   /* the same, with a row for each profile in place of that of a mix */
    struct rows knobs;      /* the baseline and each knob of --vary each; otherwise empty */
    struct groups searches; /* of --vary greedy: each one's baseline, and then all that it tried */
    struct fields search_axes; /* that name a search */
    struct rows samples;       /* the records that `rows` are the means of */
    struct view views[2];      /* of `rows`: their bytes, and their time */
    size_t view_count;         /* 1 if no row has a time */
    bool is_external;          /* of a client that `measure` ran */
    bool is_plan;              /* all are timelines, of several years that differ */
    struct sheet store;
};

void analysis_open(struct analysis *analysis, const struct sheet *records);
void analysis_free(struct analysis *analysis);

/* Whether it asks about time more than bytes: it varies the link, or sets one and sweeps nothing.
 */
bool analysis_is_about_time(const struct analysis *analysis);

bool row_is_baseline(const struct value *row);
