#include "sim/record/names.h"

#include "corpus/shape/shape.h"
#include "protocols/protocol.h"

size_t protocol_place(const char *name)
{
    size_t place = 0;
    while (protocol_at(place) != NULL && strcmp(name, protocol_at(place)->name) != 0)
        place++;
    return place;
}

const char *shape_caveat(const char *name)
{
    const struct shape *shape = shape_find(name);
    return shape != NULL ? shape->caveat : NULL;
}
