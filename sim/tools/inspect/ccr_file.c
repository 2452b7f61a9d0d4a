#include "sim/tools/inspect/files.h"

#include "base/utc.h"
#include "corpus/format/ccr.h"

bool describe_ccr(struct description *description, const char *path, struct error *err)
{
    static const char *const names[CCR_ASPECT_COUNT][2] = {
        [CCR_MANIFESTS] = {"manifests", "manifests_hash"},
        [CCR_ROA_PAYLOADS] = {"roa_payloads", "roa_payloads_hash"},
        [CCR_ASPA_PAYLOADS] = {"aspa_payloads", "aspa_payloads_hash"},
        [CCR_TRUST_ANCHORS] = {"trust_anchors", "trust_anchors_hash"},
        [CCR_ROUTER_KEYS] = {"router_keys", "router_keys_hash"},
    };
    SCOPED(ccr_free) struct ccr ccr = {0};
    if (!ccr_read(path, &ccr, err))
        return false;
    description_add_text(description, "kind", "CCR");
    description_add_text(description, "produced_at", utc_iso(ccr.produced_at_s).text);
    if (ccr.manifests.count > 0)
        description_add_text(description, "most_recent_update",
                             utc_iso(ccr.most_recent_update_s).text);
    for (enum ccr_aspect aspect = 0; aspect < CCR_ASPECT_COUNT; aspect++) {
        const struct ccr_state *state = &ccr.states[aspect];
        if (!state->is_present)
            continue;
        description_add_count(description, names[aspect][0], state->count);
        description_add_hex(description, names[aspect][1], digest_span(&state->hash));
    }
    const struct digest hash = digest_of(ccr.der);
    description_add_count(description, "bytes", ccr.der.len);
    description_add_hex(description, "sha256", digest_span(&hash));
    return true;
}
