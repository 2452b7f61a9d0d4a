#include "sim/record/names.h"

#include "protocols/protocol.h"

size_t protocol_place(const char *name)
{
    size_t place = 0;
    while (protocol_at(place) != NULL && strcmp(name, protocol_at(place)->name) != 0)
        place++;
    return place;
}
