#include "netem/io/http_session.h"

#include <http_parser.h>

#include "netem/model/http_cost.h"

enum { MAX_REQUEST_BYTES = 16 << 10, PIECE_BYTES = 1 << 16 };

/* Requests are parsed one at a time, and only when the response before is out. */
struct http1_session {
    struct http_session session;
    http_parser parser;
    struct buf unparsed;
    size_t request_bytes;
    struct http_question question;
    struct buf target;
    struct buf name;
    struct buf value;
    bool has_value;
    bool is_complete;
    bool keeps_alive;

    struct served_request served;
    struct stream *body;
    struct span unsent;
    bool is_chunked;
    bool is_closing;
    bool is_stalled;
};

static int on_target(http_parser *parser, const char *at, size_t len)
{
    buf_add(&((struct http1_session *)parser->data)->target, span_of(at, len));
    return 0;
}

static void end_header(struct http1_session *self)
{
    http_question_take(&self->question, buf_span(&self->name), buf_span(&self->value));
    buf_clear(&self->name);
    buf_clear(&self->value);
    self->has_value = false;
}

static int on_name(http_parser *parser, const char *at, size_t len)
{
    struct http1_session *self = parser->data;
    if (self->has_value)
        end_header(self);
    buf_add(&self->name, span_of(at, len));
    return 0;
}

static int on_value(http_parser *parser, const char *at, size_t len)
{
    struct http1_session *self = parser->data;
    self->has_value = true;
    buf_add(&self->value, span_of(at, len));
    return 0;
}

static int on_complete(http_parser *parser)
{
    struct http1_session *self = parser->data;
    end_header(self);
    http_question_take(&self->question, SPAN(":path"), buf_span(&self->target));
    http_question_take(&self->question, SPAN(":method"),
                       span_of_text(http_method_str(parser->method)));
    self->is_complete = true;
    self->keeps_alive = http_should_keep_alive(parser) && parser->http_minor >= 1;
    http_parser_pause(parser, 1);
    return 0;
}

/* False until a request, or a refusal of one, is ready. */
static bool parse_request(struct http1_session *self)
{
    static const http_parser_settings settings = {.on_url = on_target,
                                                  .on_header_field = on_name,
                                                  .on_header_value = on_value,
                                                  .on_message_complete = on_complete};
    if (self->unparsed.len == 0)
        return false;
    const size_t used = http_parser_execute(&self->parser, &settings,
                                            (const char *)self->unparsed.data, self->unparsed.len);
    buf_drop_front(&self->unparsed, used);
    self->request_bytes += used;
    self->session.is_full = self->unparsed.len > MAX_REQUEST_BYTES;
    const bool is_too_large = self->request_bytes > MAX_REQUEST_BYTES;
    if (is_too_large || (!self->is_complete && HTTP_PARSER_ERRNO(&self->parser) != HPE_OK)) {
        self->question.refusal = is_too_large ? 431 : 400;
        self->keeps_alive = false;
        return true;
    }
    return self->is_complete;
}

static void start_response(struct http1_session *self, struct buf *out)
{
    struct response response;
    /* HTTP/1.0 has no chunks, and without compression every length is known. */
    if (self->parser.http_minor == 0)
        self->question.accept_encoding[0] = '\0';
    http_session_answer(&self->session, &self->question, &response, &self->served);
    self->is_stalled = response.fault == FAULT_STALL;
    if (!self->is_stalled && (response.fault != FAULT_DROP || response.body.stream != NULL))
        http1_add_head(out, &response);
    self->body = response.body.stream;
    self->is_chunked = !response.body.has_length;
    self->is_closing = !self->keeps_alive || response.fault == FAULT_DROP;

    self->question = (struct http_question){0};
    self->request_bytes = 0;
    self->is_complete = false;
    buf_clear(&self->target);
    http_parser_init(&self->parser, HTTP_REQUEST);
}

static enum http_output http1_produce(struct http_session *session, struct buf *out)
{
    struct http1_session *self = (struct http1_session *)session;
    if (self->body == NULL) {
        if (self->is_closing || self->is_stalled || !parse_request(self))
            return self->is_closing ? HTTP_CLOSE : HTTP_IDLE;
        start_response(self, out);
        if (self->body == NULL && !self->is_stalled)
            http_session_end(session, &self->served, true);
        return self->body != NULL ? HTTP_MORE : HTTP_RESPONSE_END;
    }
    struct error err;
    if (self->unsent.len == 0 && !self->body->next(self->body, &self->unsent, &err))
        return HTTP_CLOSE;
    const struct span piece = span_take(&self->unsent, PIECE_BYTES);
    if (self->is_chunked)
        buf_printf(out, "%zx\r\n", piece.len);
    buf_add(out, piece);
    session->body_bytes += piece.len;
    self->served.body_bytes += piece.len;
    buf_add_text(out, self->is_chunked ? "\r\n" : "");
    if (piece.len > 0)
        return HTTP_MORE;
    stream_close(self->body);
    self->body = NULL;
    http_session_end(session, &self->served, true);
    return HTTP_RESPONSE_END;
}

static bool http1_receive(struct http_session *session, struct span bytes)
{
    struct http1_session *self = (struct http1_session *)session;
    buf_add(&self->unparsed, bytes);
    session->is_full = self->unparsed.len > MAX_REQUEST_BYTES;
    return true;
}

static void http1_free(struct http_session *session)
{
    struct http1_session *self = (struct http1_session *)session;
    http_session_end(session, &self->served, false);
    stream_close(self->body);
    buf_free(&self->unparsed);
    buf_free(&self->target);
    buf_free(&self->name);
    buf_free(&self->value);
    free(self);
}

struct http_session *http1_session_new(struct site *site)
{
    struct http1_session *self = xcalloc(1, sizeof *self);
    self->session = (struct http_session){
        .receive = http1_receive, .produce = http1_produce, .free = http1_free, .site = site};
    http_parser_init(&self->parser, HTTP_REQUEST);
    self->parser.data = self;
    return &self->session;
}
