#include "corpus/catalogue/inventory.h"

#include <math.h>

void inventory_add(struct inventory *inventory, const struct file *file)
{
    const struct object *object = object_of(file);
    const bool is_timed = !isnan(object->verify_us);
    inventory_merge(inventory,
                    &(struct inventory){.objects = 1,
                                        .bytes = file->size,
                                        .unparsed = object->signatures == 0,
                                        .signatures = object->signatures,
                                        .untimed = !is_timed,
                                        .verify_us = is_timed ? object->verify_us : 0,
                                        .largest = file,
                                        .most_entries = object->manifest != NULL
                                                            ? object->manifest->entry_count
                                                            : 0});
}

void inventory_subtract(struct inventory *inventory, const struct inventory *part)
{
    inventory->objects -= part->objects;
    inventory->bytes -= part->bytes;
    inventory->unparsed -= part->unparsed;
    inventory->signatures -= part->signatures;
    inventory->untimed -= part->untimed;
    inventory->verify_us -= part->verify_us;
}

void inventory_merge(struct inventory *inventory, const struct inventory *other)
{
    inventory->objects += other->objects;
    inventory->bytes += other->bytes;
    inventory->unparsed += other->unparsed;
    inventory->signatures += other->signatures;
    inventory->untimed += other->untimed;
    inventory->verify_us += other->verify_us;
    inventory->most_entries = MAX_OF(inventory->most_entries, other->most_entries);
    if (other->largest != NULL &&
        (inventory->largest == NULL || other->largest->size > inventory->largest->size))
        inventory->largest = other->largest;
}
