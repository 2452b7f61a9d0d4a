#include "sim/config/yaml_writer.h"

#include "base/encoding.h"

/* After an error the emitter is given nothing more, so that it keeps the first. */
static void emit(struct yaml_writer *writer, int is_made)
{
    if (!is_made)
        memory_exhausted();
    if (writer->emitter.error == YAML_NO_ERROR)
        yaml_emitter_emit(&writer->emitter, &writer->event);
    else
        yaml_event_delete(&writer->event);
}

#define EMIT(writer, kind, ...) emit(writer, yaml_##kind##_event_initialize(__VA_ARGS__))

static int append_output(void *out, unsigned char *bytes, size_t len)
{
    buf_add(out, span_of(bytes, len));
    return 1;
}

void yaml_writer_start(struct yaml_writer *writer, struct buf *out)
{
    if (!yaml_emitter_initialize(&writer->emitter))
        memory_exhausted();
    yaml_emitter_set_output(&writer->emitter, append_output, out);
    yaml_emitter_set_width(&writer->emitter, -1);
    yaml_emitter_set_unicode(&writer->emitter, 1);
    EMIT(writer, stream_start, &writer->event, YAML_UTF8_ENCODING);
    EMIT(writer, document_start, &writer->event, NULL, NULL, NULL, 1);
    yaml_open_mapping(writer, YAML_IN_LINES);
}

bool yaml_writer_finish(struct yaml_writer *writer, struct error *err)
{
    yaml_close_mapping(writer);
    EMIT(writer, document_end, &writer->event, 1);
    EMIT(writer, stream_end, &writer->event);
    if (writer->emitter.error == YAML_MEMORY_ERROR)
        memory_exhausted();
    const bool ok = writer->emitter.error == YAML_NO_ERROR;
    if (!ok)
        error_set(err, "cannot write YAML: %s", writer->emitter.problem);
    yaml_emitter_delete(&writer->emitter);
    return ok;
}

static void put_scalar(struct yaml_writer *writer, const char *text, yaml_scalar_style_t style)
{
    /* libyaml refuses to make an event of anything but UTF-8. */
    if (yaml_scalar_event_initialize(&writer->event, NULL, NULL, (const yaml_char_t *)text, -1, 1,
                                     1, style)) {
        emit(writer, true);
        return;
    }
    struct buf digits = {0};
    base64_encode(&digits, span_of_text(text));
    EMIT(writer, scalar, &writer->event, NULL, (const yaml_char_t *)YAML_TAG_OF_BYTES,
         (const yaml_char_t *)buf_text(&digits), -1, 0, 0, YAML_DOUBLE_QUOTED_SCALAR_STYLE);
    buf_free(&digits);
}

void yaml_put(struct yaml_writer *writer, const char *text)
{
    put_scalar(writer, text, YAML_ANY_SCALAR_STYLE);
}

void yaml_put_quoted(struct yaml_writer *writer, const char *text)
{
    put_scalar(writer, text, YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

void yaml_open_mapping(struct yaml_writer *writer, enum yaml_layout layout)
{
    EMIT(writer, mapping_start, &writer->event, NULL, NULL, 1,
         layout == YAML_IN_LINES ? YAML_BLOCK_MAPPING_STYLE : YAML_FLOW_MAPPING_STYLE);
}

void yaml_close_mapping(struct yaml_writer *writer)
{
    EMIT(writer, mapping_end, &writer->event);
}

void yaml_open_list(struct yaml_writer *writer, enum yaml_layout layout)
{
    EMIT(writer, sequence_start, &writer->event, NULL, NULL, 1,
         layout == YAML_IN_LINES ? YAML_BLOCK_SEQUENCE_STYLE : YAML_FLOW_SEQUENCE_STYLE);
}

void yaml_close_list(struct yaml_writer *writer)
{
    EMIT(writer, sequence_end, &writer->event);
}
