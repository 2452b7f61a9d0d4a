#include "corpus/catalogue/inventory.h"

#include <math.h>

static struct inventory inventory_of(const struct file *file)
{
    const struct object *object = object_of(file);
    const bool is_timed = !isnan(object->verify_us);
    return (struct inventory){.objects = 1,
                              .bytes = file->size,
                              .unparsed = !object->is_parsed,
                              .signatures = object->signatures,
                              .untimed = !is_timed,
                              .verify_us = is_timed ? object->verify_us : 0,
                              .largest = file,
                              .most_entries = object->manifest ? object->manifest->entry_count : 0};
}

void inventory_add(struct inventory *inventory, const struct file *file)
{
    const struct inventory one = inventory_of(file);
    inventory_merge(inventory, &one);
}

void inventory_remove(struct inventory *inventory, const struct file *file)
{
    const struct inventory one = inventory_of(file);
    inventory->objects -= one.objects;
    inventory->bytes -= one.bytes;
    inventory->unparsed -= one.unparsed;
    inventory->signatures -= one.signatures;
    inventory->untimed -= one.untimed;
    inventory->verify_us -= one.verify_us;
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
