/* What each knob saves or adds, as bars to either side of the baseline, with its delay. */
#include "sim/report/charts/chart.h"

#include <math.h>

#include "sim/report/analysis/contrast.h"
#include "sim/report/sections/bill.h"
#include "sim/report/sections/knobs.h"
#include "sim/report/text/phrase.h"

enum { BAR_LEFT = SVG_MARGIN + 14, BAR_RIGHT = SVG_WIDTH - SVG_MARGIN - 14, BAR_HEIGHT = 7 };

/* A knob that more than doubles the figure would leave the others no room, so its bar stops. */
static double position_of(const struct scale *scale, double ratio)
{
    return scale_position(scale, fmin(ratio, scale->most));
}

/* A knob that has no figure gets no bar. */
static struct interval ratio_of(const struct value *row, const struct value *baseline,
                                enum field measure)
{
    if (!row_is_ok(row) || row_has_no_month(row) || row[measure].kind == VALUE_NULL)
        return (struct interval){1, 1, 1};
    return contrast_of(row, baseline, measure).ratio;
}

static void draw_knob(struct canvas *canvas, const struct scale *scale, const struct value *row,
                      const struct value *baseline, enum field measure)
{
    const struct interval ratio = ratio_of(row, baseline, measure);
    const double origin = scale_position(scale, 1);
    const double end = position_of(scale, ratio.estimate);
    SCOPED(buf_free) struct buf label = {0};
    value_add_plain(&label, row[FIELD_KNOB]);
    buf_printf(&label, "%s: ", phrase_mark(row));
    knob_add_effect(&label, row, baseline, measure);
    if (knob_changes_delay(row, baseline)) {
        buf_add_text(&label, ", delay ");
        knob_add_delay(&label, row, baseline);
    }
    canvas_paragraph(canvas, buf_text(&label), false);
    canvas_box(canvas, origin - 0.5, canvas->y + 2, 1, BAR_HEIGHT + 4, "#222");
    canvas_box(canvas, fmin(origin, end), canvas->y + 4, fabs(end - origin), BAR_HEIGHT,
               ratio.estimate < 1 ? "#44aa77" : "#cc9988");
    if (ratio.estimate > scale->most)
        canvas_text(canvas, end + 2, canvas->y + 11, "start", "»");
    canvas_interval(canvas, "#222", position_of(scale, ratio.least), canvas->y + 7.5,
                    position_of(scale, ratio.most), canvas->y + 7.5);
    canvas->y += BAR_HEIGHT + 3;
}

static void draw_case(const struct rows *rows, enum field measure, struct charts *charts)
{
    static const struct fields named = {.has = {[FIELD_SUITE] = true,
                                                [FIELD_SCENARIO] = true,
                                                [FIELD_STEP] = true,
                                                [FIELD_PROTOCOL] = true}};
    const struct value *baseline = rows->items[0];
    SCOPED(buf_free) struct buf axis = {0};
    double most = 1;
    if (!row_is_baseline(baseline) || !row_is_ok(baseline) || value_number(baseline[measure]) <= 0)
        return;
    for (size_t i = 1; i < rows->count; i++)
        most = fmax(most, fmin(ratio_of(rows->items[i], baseline, measure).most, 2));
    const struct scale scale = scale_new(0, most, false, BAR_LEFT, BAR_RIGHT);
    struct canvas canvas = canvas_start("What each knob saves", baseline, &named);
    for (size_t i = 1; i < rows->count; i++)
        draw_knob(&canvas, &scale, rows->items[i], baseline, measure);
    buf_printf(&axis, "%s, as a share of the baseline's", field_words(measure));
    canvas_scale(&canvas, &scale, QUANTITY_SHARE, buf_text(&axis));
    canvas_caveats(&canvas, rows);
    canvas_data(&canvas, rows, measure, (struct fields){.has[FIELD_DELAY_MEDIAN_S] = true});
    canvas_finish(&canvas, "knobs", charts);
}

void chart_knobs(const struct analysis *analysis, struct charts *charts)
{
    struct ranking ranking = knobs_rank(analysis);
    for (size_t i = 0; i < ranking.cases.count && i < MOST_CHARTS_OF_A_KIND; i++)
        draw_case(&ranking.cases.items[i], ranking.measure, charts);
    groups_free(&ranking.cases);
}
