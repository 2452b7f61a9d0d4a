#include "netem/io/http_session.h"

#include "base/clock.h"
#include "base/text.h"

void http_question_take(struct http_question *question, struct span name, struct span value)
{
    const struct {
        struct span name;
        char *room;
        size_t capacity;
    } kept[] = {
        {SPAN_INIT("if-none-match"), question->if_none_match, sizeof question->if_none_match},
        {SPAN_INIT("if-modified-since"), question->if_modified_since,
         sizeof question->if_modified_since},
        {SPAN_INIT("accept-encoding"), question->accept_encoding, sizeof question->accept_encoding},
        {SPAN_INIT("host"), question->host, sizeof question->host},
        {SPAN_INIT(":authority"), question->host, sizeof question->host},
    };
    if (span_equal(name, SPAN(":method"))) {
        question->is_get = span_equal(value, SPAN("GET"));
        question->is_head = span_equal(value, SPAN("HEAD"));
    } else if (span_equal(name, SPAN(":path")) &&
               !text_copy(question->path, sizeof question->path, span_take_until(&value, '?'))) {
        question->refusal = 414;
    } else if (text_equal_fold(name, SPAN("available-dictionary"))) {
        /* One that is too long names no dictionary, and is ignored like any unknown one. */
        text_copy(question->available_dictionary.text, sizeof question->available_dictionary.text,
                  text_trim(value));
    }
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        if (text_equal_fold(name, kept[i].name) &&
            !text_copy(kept[i].room, kept[i].capacity, text_trim(value)))
            question->refusal = 431;
    }
}

static void note_exchange(struct served_request *served, const struct http_question *question,
                          const struct response *response)
{
    const bool is_silent = response->fault == FAULT_STALL ||
                           (response->fault == FAULT_DROP && response->body.stream == NULL);

    text_copy(served->host, sizeof served->host, span_of_text(question->host));
    text_copy(served->path, sizeof served->path, span_of_text(question->path));
    served->status = is_silent ? 0 : response->status;
    served->coding = response->body.coding;
    served->is_conditional =
        question->if_none_match[0] != '\0' || question->if_modified_since[0] != '\0';
    served->accepts_compression =
        codings_accepted(question->accept_encoding).preferred != CODING_IDENTITY;
}

void http_session_end(struct http_session *session, struct served_request *served, bool is_whole)
{
    served->is_whole = is_whole && served->status != 0;
    if (served->start_ns != 0)
        session->on_response_end(session->context, served);
    served->start_ns = 0;
}

void http_session_answer(struct http_session *session, const struct http_question *question,
                         struct response *response, struct served_request *served)
{
    const struct site_request request = {.path = question->path,
                                         .if_none_match = question->if_none_match,
                                         .if_modified_since = question->if_modified_since,
                                         .accept_encoding = question->accept_encoding,
                                         .available_dictionary = question->available_dictionary,
                                         .host = question->host};
    struct error err;
    session->requests++;
    served->body_bytes = 0;
    served->start_ns = session->on_response_end != NULL ? clock_ns(CLOCK_MONOTONIC) : 0;
    if (question->refusal != 0 || !(question->is_get || question->is_head))
        site_refuse(session->site, question->refusal != 0 ? question->refusal : 405, response);
    else if (!site_respond(session->site, &request, response, &err))
        site_refuse(session->site, 500, response);
    if (served->start_ns != 0)
        note_exchange(served, question, response);
    if (question->is_head) {
        stream_close(response->body.stream);
        response->body.stream = NULL;
    }
}
