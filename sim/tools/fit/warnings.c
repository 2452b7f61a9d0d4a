#include "sim/tools/fit/fit.h"

#include "base/utc.h"
#include "sim/tools/fit/warn.h"

/* The global RPKI has dozens of hosts with a CA or two, and each would get its lines. */
enum { MOST_HOSTS_NAMED = 5 };

/* NULL if it shows all that fit asks of it. */
static const char *blind_spots_of(const struct history *history)
{
    static const char *const blind_spots[BASIS_COUNT] = {
        [BASIS_SPOOL] = "an rpkispool without that day's initstate cannot show what each CA's "
                        "first manifest withdrew, or tell its additions from replacements",
        [BASIS_CACHES] = "caches show only net changes: what was issued and replaced between two "
                         "of them is not counted",
        [BASIS_CCRS] = "CCRs show when manifests were issued, but not what they list, nor those "
                       "that came and went between two of them",
        [BASIS_ONE_CACHE] = "one cache shows when its objects were issued. It cannot show deltas, "
                            "withdrawals, ROAs that were replaced again, or how often a CA "
                            "reissues; give a history for those",
        [BASIS_ONE_CCR] = "one CCR shows only the ages of manifests; give several for their "
                          "reissues, and a cache or deltas for ROAs",
    };
    return history->basis == BASIS_SPOOL && history->has_baseline ? NULL
                                                                  : blind_spots[history->basis];
}

static void warn_of_evidence(const struct fit *fit, struct warner warner)
{
    const struct evidence *evidence = &fit->evidence;
    bool is_told[BASIS_COUNT] = {0};
    if (evidence->unreadable > 0)
        WARN(warner, "manifests and ROAs that cannot be parsed, or name no host, are left out: %s",
             format_count(evidence->unreadable).text);
    if (evidence->misdated > 0)
        WARN(warner,
             "manifests dated far after all others do not set their cache's time: %s, such as %s",
             format_count(evidence->misdated).text, evidence->first_misdated);
    /* An rpkispool's initstate holds the caches of a dozen validators, which never quite agree. */
    if (evidence->older_copies > 0 && evidence->spooled.count == 0)
        WARN(warner,
             "manifests beside a later one of their CA are left out: %s; for successive caches, "
             "give a path for each",
             format_count(evidence->older_copies).text);
    int64_t missing_s = 0;
    for (size_t i = 0; i < fit->hosts.count; i++) {
        const struct history *history = &fit->hosts.items[i].history;
        missing_s = MAX_OF(missing_s, history->missing_days_s);
        if (history->misdated_deltas > 0)
            WARN(warner,
                 "%s: deltas whose manifests are dated out of line do not set the time: %s, first "
                 "that of serial %s",
                 history->host->name, format_count(history->misdated_deltas).text,
                 format_count(history->first_misdated_serial).text);
        /* Beside an rpkispool, one state only means that the host published nothing that day. */
        if (blind_spots_of(history) == NULL || is_told[history->basis] ||
            (basis_is_one_state(history->basis) && evidence->spooled.count > 0))
            continue;
        is_told[history->basis] = true;
        WARN(warner, "%s", blind_spots_of(history));
    }
    if (missing_s > 0)
        WARN(warner, "days without an rpkispool: %.0f; the rates leave their time out",
             (double)missing_s / DAY_S);
}

static bool has_warning(const struct host_fit *host)
{
    return !host->of[FIGURE_ROA_RATE].is_measured || !host->of[FIGURE_TIMER].is_measured ||
           host->history.missing_deltas > 0 || host->history.has_unused_evidence;
}

static void warn_of_host(const struct host_fit *host, struct warner warner)
{
    const struct history *history = &host->history;
    const char *name = history->host->name;
    if (history->has_unused_evidence)
        WARN(warner, "%s: measured from %s alone; fit its other evidence apart", name,
             basis_phrase(history->basis));
    if (history->missing_deltas > 0)
        WARN(warner, "%s: serials without a delta: %s; the rates leave their time out", name,
             format_count(history->missing_deltas).text);
    if (!host->of[FIGURE_ROA_RATE].is_measured)
        WARN(warner, "%s: no roa_rate: %s", name, host->of[FIGURE_ROA_RATE].note);
    if (!host->of[FIGURE_TIMER].is_measured)
        WARN(warner, "%s: no reissue_s: %s", name, host->of[FIGURE_TIMER].note);
}

void fit_warn(const struct fit *fit, struct warner warner)
{
    size_t hosts = 0;
    warn_of_evidence(fit, warner);
    for (size_t i = 0; i < fit->hosts.count; i++) {
        if (has_warning(&fit->hosts.items[i]) && hosts++ < MOST_HOSTS_NAMED)
            warn_of_host(&fit->hosts.items[i], warner);
    }
    if (hosts > MOST_HOSTS_NAMED)
        WARN(warner, "the evidence is lacking for %zu smaller hosts too; --out says why for each",
             hosts - MOST_HOSTS_NAMED);
}
