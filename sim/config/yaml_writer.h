/* Writes one YAML mapping through libyaml, so that any text survives. A failure shows at the end.
 */
#pragma once

#include <yaml.h>

#include "base/buf.h"

/* Its members are private. */
struct yaml_writer {
    yaml_emitter_t emitter;
    yaml_event_t event;
};

/* It appends to `out`, and opens the document's mapping. yaml_writer_finish must follow. */
void yaml_writer_start(struct yaml_writer *writer, struct buf *out);
bool yaml_writer_finish(struct yaml_writer *writer, struct error *err);

/*
 * A key or value, with quotes only if it needs them. What is not UTF-8 goes in base64, under the
 * tag !!binary.
 */
void yaml_put(struct yaml_writer *writer, const char *text);
/* The same with quotes. */
void yaml_put_quoted(struct yaml_writer *writer, const char *text);

enum yaml_layout { YAML_IN_LINES, YAML_IN_ONE_LINE };

void yaml_open_mapping(struct yaml_writer *writer, enum yaml_layout layout);
void yaml_close_mapping(struct yaml_writer *writer);
void yaml_open_list(struct yaml_writer *writer, enum yaml_layout layout);
void yaml_close_list(struct yaml_writer *writer);

#define YAML_TAG_OF_BYTES "tag:yaml.org,2002:binary"
