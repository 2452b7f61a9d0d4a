#include "sim/report/sections/sections.h"

static const struct {
    const char *name;
    const char *title;
    section_filler *fill;
} sections[REPORT_SECTION_COUNT] = {
    [SECTION_EXTERNAL] = {"client", "Your client against the ideal one", external_client_table},
    [SECTION_EXTERNAL_OUTCOMES] = {"outcomes", "How it ended", external_client_outcomes},
    [SECTION_EXTERNAL_PREDICTION] = {"prediction", "Against its profile",
                                     external_client_prediction},
    [SECTION_EXTERNAL_HABITS] = {"habits", "Why it cost more", external_client_habits},
    [SECTION_STEPS] = {"steps", "The objects that each step changed", breakdown_of_steps},
    [SECTION_CAPS] = {"caps", "When the snapshot passes a cap", forecast_caps},
    [SECTION_YEARS] = {"years", "Year by year", forecast_table},
    [SECTION_LARGEST_FIT] = {"largest-fit", "What fits", largest_fit_list},
    [SECTION_LOGGED] = {"logged", "The model beside the log", logged_table},
    [SECTION_SNAPSHOTS] = {"snapshots", "Snapshots and caps", snapshots_table},
    [SECTION_TIMELINE] = {"timeline", "What one client sees", load_in_short},
    [SECTION_VERDICT] = {"verdict", "The verdict", verdict_table},
    [SECTION_BILL] = {"bill", "The servers' month", bill_table},
    [SECTION_FIRST_BREAKS] = {"first-breaks", "What breaks first", first_breaks_list},
    [SECTION_PATH] = {"path", "The path to the cheapest design", designs_path},
    [SECTION_CHOICES] = {"choices", "What you could change", designs_in_words},
    [SECTION_KNOBS] = {"knobs", "What each change saves", knobs_table},
    [SECTION_FINDINGS] = {"findings", "Findings", findings_summary},
    [SECTION_BYTES] = {"bytes", "Bytes", side_by_side_bytes},
    [SECTION_BYTE_CROSSINGS] = {"byte-crossings", "Crossings in bytes", findings_byte_crossings},
    [SECTION_FLOOR] = {"floor", "How far from the floor", side_by_side_floor},
    [SECTION_TIME] = {"time", "Time to sync", side_by_side_time},
    [SECTION_TIME_CROSSINGS] = {"time-crossings", "Crossings in time", findings_time_crossings},
    [SECTION_LIMITS] = {"limits", "Limits broken", troubles_limits},
    [SECTION_FAILURES] = {"failures", "Failed or unsupported", troubles_failures},
    [SECTION_CLIENTS] = {"clients", "Each client", load_of_clients},
    [SECTION_SERVERS] = {"servers", "The servers", load_of_servers},
    [SECTION_ORIGIN] = {"origin", "The origin, behind a CDN", load_of_origin},
    [SECTION_RELAY] = {"relay", "The relay, upstream", load_of_relay},
    [SECTION_REPOSITORIES] = {"repositories", "Each repository's month", bill_by_repository},
    [SECTION_PARTS] = {"parts", "Where the bytes go", breakdown_of_bytes},
};

bool section_is_external(enum section_id id)
{
    return id == SECTION_EXTERNAL || id == SECTION_EXTERNAL_OUTCOMES ||
           id == SECTION_EXTERNAL_PREDICTION || id == SECTION_EXTERNAL_HABITS;
}

struct section section_make(enum section_id id, const struct analysis *analysis)
{
    struct section section = {.name = sections[id].name, .title = sections[id].title};
    if (analysis->rows.count > 0 && analysis->is_external == section_is_external(id))
        sections[id].fill(&section, analysis);
    return section;
}
