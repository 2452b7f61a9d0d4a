#include "netem/io/http_session.h"

#include <sys/queue.h>

#include "netem/model/http_cost.h"

struct http2_stream {
    LIST_ENTRY(http2_stream) siblings;
    struct http_question question;
    struct served_request served;
    struct stream *body;
    struct span unsent;
    bool drops_connection; /* where its body breaks off */
};

struct http2_session {
    struct http_session session;
    nghttp2_session *library;
    LIST_HEAD(, http2_stream) streams; /* nghttp2 does not close them when it is deleted */
    bool response_ended;
    bool is_dropped;
};

static int on_begin_headers(nghttp2_session *library, const nghttp2_frame *frame, void *context)
{
    struct http2_session *self = context;
    if (frame->headers.cat != NGHTTP2_HCAT_REQUEST)
        return 0;
    struct http2_stream *stream = xcalloc(1, sizeof *stream);
    LIST_INSERT_HEAD(&self->streams, stream, siblings);
    return nghttp2_session_set_stream_user_data(library, frame->hd.stream_id, stream);
}

static int on_header(nghttp2_session *library, const nghttp2_frame *frame, const uint8_t *name,
                     size_t name_len, const uint8_t *value, size_t value_len, uint8_t flags,
                     void *context)
{
    (void)flags, (void)context;
    struct http2_stream *stream =
        nghttp2_session_get_stream_user_data(library, frame->hd.stream_id);
    if (stream != NULL)
        http_question_take(&stream->question, span_of(name, name_len), span_of(value, value_len));
    return 0;
}

/* It looks ahead, so that the last frame with data is the one that ends the stream. */
static ssize_t read_body(nghttp2_session *library, int32_t stream_id, uint8_t *room,
                         size_t capacity, uint32_t *flags, nghttp2_data_source *source,
                         void *context)
{
    (void)library, (void)stream_id;
    struct http2_stream *stream = source->ptr;
    for (size_t len = 0;;) {
        struct error err;
        if (stream->unsent.len == 0 && !stream->body->next(stream->body, &stream->unsent, &err)) {
            stream->unsent.len = 0;
            if (len > 0)
                return (ssize_t)len; /* what it has goes out first, and the next call fails again */
            ((struct http2_session *)context)->is_dropped |= stream->drops_connection;
            return stream->drops_connection ? NGHTTP2_ERR_PAUSE
                                            : NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
        }
        if (stream->unsent.len == 0)
            *flags |= NGHTTP2_DATA_FLAG_EOF;
        if (stream->unsent.len == 0 || len == capacity)
            return (ssize_t)len;
        const struct span piece = span_take(&stream->unsent, capacity - len);
        ((struct http_session *)context)->body_bytes += piece.len;
        stream->served.body_bytes += piece.len;
        memcpy(room + len, piece.data, piece.len);
        len += piece.len;
    }
}

static int on_frame_received(nghttp2_session *library, const nghttp2_frame *frame, void *context)
{
    struct http2_session *self = context;
    struct http2_stream *stream =
        nghttp2_session_get_stream_user_data(library, frame->hd.stream_id);
    if (stream == NULL || frame->hd.type != NGHTTP2_HEADERS ||
        frame->headers.cat != NGHTTP2_HCAT_REQUEST)
        return 0;
    struct response response;
    struct http_fields fields;
    http_session_answer(&self->session, &stream->question, &response, &stream->served);
    http2_response_fields(&fields, &response);
    stream->body = response.body.stream;
    stream->drops_connection = response.fault == FAULT_DROP;
    self->is_dropped |= stream->drops_connection && stream->body == NULL;
    if (response.fault == FAULT_STALL)
        return 0;
    const nghttp2_data_provider provider = {{.ptr = stream}, read_body};
    if (nghttp2_submit_response(library, frame->hd.stream_id, fields.items, fields.count,
                                stream->body != NULL ? &provider : NULL) != 0)
        return NGHTTP2_ERR_CALLBACK_FAILURE;
    return 0;
}

static int on_frame_sent(nghttp2_session *library, const nghttp2_frame *frame, void *context)
{
    (void)library;
    if (frame->hd.type == NGHTTP2_DATA || frame->hd.type == NGHTTP2_HEADERS)
        ((struct http2_session *)context)->response_ended =
            frame->hd.flags & NGHTTP2_FLAG_END_STREAM;
    return 0;
}

static void free_stream(struct http_session *session, struct http2_stream *stream, bool is_whole)
{
    http_session_end(session, &stream->served, is_whole);
    stream_close(stream->body);
    free(stream);
}

static int on_stream_closed(nghttp2_session *library, int32_t stream_id, uint32_t code,
                            void *context)
{
    struct http2_stream *stream = nghttp2_session_get_stream_user_data(library, stream_id);
    if (stream != NULL) {
        nghttp2_session_set_stream_user_data(library, stream_id, NULL);
        LIST_REMOVE(stream, siblings);
        free_stream(context, stream, code == NGHTTP2_NO_ERROR);
    }
    return 0;
}

static bool http2_receive(struct http_session *session, struct span bytes)
{
    return nghttp2_session_mem_recv(((struct http2_session *)session)->library, bytes.data,
                                    bytes.len) >= 0;
}

static enum http_output http2_produce(struct http_session *session, struct buf *out)
{
    struct http2_session *self = (struct http2_session *)session;
    const uint8_t *frame = NULL;
    self->response_ended = false;
    const ssize_t len = self->is_dropped ? 0 : nghttp2_session_mem_send(self->library, &frame);
    if (len <= 0)
        return len == 0 && !self->is_dropped && nghttp2_session_want_read(self->library)
                   ? HTTP_IDLE
                   : HTTP_CLOSE;
    buf_add(out, span_of(frame, (size_t)len));
    return self->response_ended ? HTTP_RESPONSE_END : HTTP_MORE;
}

static void http2_free(struct http_session *session)
{
    struct http2_session *self = (struct http2_session *)session;
    nghttp2_session_del(self->library);
    for (struct http2_stream *stream = LIST_FIRST(&self->streams), *next; stream != NULL;
         stream = next) {
        next = LIST_NEXT(stream, siblings);
        free_stream(session, stream, false);
    }
    free(self);
}

struct http_session *http2_session_new(struct site *site)
{
    const nghttp2_settings_entry settings = {NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS,
                                             HTTP_MAX_STREAMS};
    struct http2_session *self = xcalloc(1, sizeof *self);
    nghttp2_session_callbacks *callbacks = NULL;
    if (nghttp2_session_callbacks_new(&callbacks) != 0)
        memory_exhausted();
    self->session = (struct http_session){
        .receive = http2_receive, .produce = http2_produce, .free = http2_free, .site = site};
    nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, on_begin_headers);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame_received);
    nghttp2_session_callbacks_set_on_frame_send_callback(callbacks, on_frame_sent);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_closed);
    if (nghttp2_session_server_new(&self->library, callbacks, self) != 0 ||
        nghttp2_submit_settings(self->library, NGHTTP2_FLAG_NONE, &settings, 1) != 0)
        memory_exhausted();
    nghttp2_session_callbacks_del(callbacks);
    return &self->session;
}
