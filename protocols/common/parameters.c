#include "protocols/common/parameters.h"

/* `values->count` if it has not been set. */
static size_t place_of(const struct parameters *values, const struct parameter *parameter)
{
    size_t at = 0;
    while (at < values->count && values->items[at].parameter != parameter)
        at++;
    return at;
}

bool parameters_set(struct parameters *values, const struct parameter *parameter, double value,
                    struct error *err)
{
    const size_t at = place_of(values, parameter);
    if (at == MOST_PARAMETERS)
        return fail(err, "at most %d of the protocols' parameters can be set", MOST_PARAMETERS);
    values->items[at] = (struct parameter_value){parameter, value};
    values->count += at == values->count;
    return true;
}

double parameters_get(const struct parameters *values, const struct parameter *parameter)
{
    const size_t at = place_of(values, parameter);
    return at < values->count ? values->items[at].value : parameter->usual;
}

struct parameters parameters_of_cache(const struct parameters *values,
                                      const struct parameter_table *table)
{
    struct parameters shaping = {0};
    for (size_t i = 0; table != NULL && i < table->count; i++) {
        const struct parameter *parameter = &table->items[i];
        const double value = parameters_get(values, parameter);
        /* Only values that were set are kept, so they fit. */
        if (parameter->shapes_cache && value != parameter->usual)
            shaping.items[shaping.count++] = (struct parameter_value){parameter, value};
    }
    return shaping;
}
