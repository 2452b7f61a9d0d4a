#include "sim/pollers/inspection.h"

#include <unistd.h>

#include "base/fs.h"
#include "base/units.h"
#include "corpus/catalogue/uri.h"
#include "corpus/format/payload_text.h"
#include "corpus/history/expected_ccr.h"
#include "sim/input/payload_file.h"

/* `ccr` borrows from `bytes`. */
static bool read_payloads(const char *path, struct buf *bytes, struct ccr *ccr, struct error *err)
{
    if (access(path, F_OK) != 0)
        return fail(err, "it wrote no %s in {output}", uri_name(path));
    return fs_read_plain(path, sink_into(bytes), err) &&
           (payload_file_parse(buf_span(bytes), ccr, err) ||
            fail_in(err, "its payloads, %s", uri_name(path)));
}

bool inspect_payloads(const char *path, const struct listing *listing,
                      struct inspection *inspection, struct error *err)
{
    struct ccr sides[2] = {0}; /* expected, and found */
    struct buf bytes = {0};
    const bool ok = expected_ccr(listing, &sides[0], err);
    inspection->finding = FINDING_OUT_OF_DATE;
    if (ok && read_payloads(path, &bytes, &sides[1], &inspection->reason)) {
        ccr_sort(&sides[1]);
        const struct ccr_difference difference = ccr_differ(&sides[0], &sides[1], CCR_ROA_PAYLOADS);
        const size_t side = difference.only_in[0] == 0;
        if (difference.only_in[side] == 0)
            inspection->finding = FINDING_RIGHT;
        else
            error_set(
                &inspection->reason,
                "its payloads lack %s of %s, and have %s too many; the first that is %s is %s",
                format_count(difference.only_in[0]).text,
                format_count(sides[0].prefixes.count).text,
                format_count(difference.only_in[1]).text, side == 0 ? "missing" : "wrong",
                payload_describe(&sides[side].prefixes.items[difference.first_only_in[side]]).text);
    }
    ccr_free(&sides[0]);
    ccr_free(&sides[1]);
    buf_free(&bytes);
    return ok;
}
