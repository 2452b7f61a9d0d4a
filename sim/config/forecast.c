#include "sim/config/forecast.h"

#include <math.h>

/* Rounding gives what a user would type, and what no maths library can disagree on. */
static double tidy(double number)
{
    return round_significant(number, 12);
}

bool cell_is_forecast(const struct cell *cell)
{
    return cell->has.growth || cell->has.migration_years || cell->has.retire_year;
}

double cell_growth_factor(const struct cell *cell)
{
    return tidy(pow(1 + cell->growth, cell->year));
}

bool cell_has_retired(const struct cell *cell)
{
    return cell->has.retire_year && tidy(cell->year) >= tidy(cell->retire_year);
}

static const enum option_id sizes[] = {OPTION_ROAS, OPTION_CAS, OPTION_SCALE};

/* Of one of those. A real repository has a scale of 1 without being given one. */
static double grown_size(const struct cell *cell, enum option_id id)
{
    const double given = value_number(cell->written[id]);
    if (id != OPTION_SCALE)
        return round(given * cell_growth_factor(cell));
    return tidy((cell->has.from && given == 0 ? 1 : given) * cell_growth_factor(cell));
}

struct cell cell_in_its_year(const struct cell *cell)
{
    struct cell direct = *cell;
    for (size_t i = 0; cell->has.growth && i < COUNT_OF(sizes); i++) {
        const double size = grown_size(cell, sizes[i]);
        if (size > 0)
            cell_set(&direct, sizes[i],
                     sizes[i] == OPTION_SCALE ? value_real(size) : value_integer((uint64_t)size));
    }
    if (cell->has.migration_years)
        cell_set(&direct, OPTION_MIGRATED,
                 value_real(tidy(fmin(cell->year / cell->migration_years, 1))));
    if (cell_has_retired(cell)) {
        cell_set(&direct, OPTION_MIGRATION, (struct value){0});
        cell_set(&direct, OPTION_MIGRATED, value_real(1));
    }
    return direct;
}

bool forecast_check(const struct cell *cell, struct error *err)
{
    if (cell->has.retire_year && cell->retire_year < cell->migration_years)
        return fail(err, "RSA cannot retire before every CA has moved, which is in year %g",
                    cell->migration_years) ||
               settings_blame(cell->settings, OPTION_RETIRE_YEAR, err);
    for (size_t i = 0; cell->has.growth && i < COUNT_OF(sizes); i++) {
        const struct option *option = option_of(sizes[i]);
        const double size = grown_size(cell, sizes[i]);
        const double most =
            sizes[i] == OPTION_ROAS && !cell->has.cas ? MAX_ROAS_PER_CA : option->most;
        if (size > most)
            return fail(err, "by year %g, it takes --%s past the limit of %s", cell->year,
                        option->name, format_count((uint64_t)most).text) ||
                   settings_blame(cell->settings, OPTION_GROWTH, err);
    }
    return true;
}
