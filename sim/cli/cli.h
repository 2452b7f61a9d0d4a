/* The command line. Only this folder prints, and only main exits. */
#pragma once

#include "sim/results/results.h"
#include "sim/workload/repository.h"

enum exit_status { EXIT_DONE = 0, EXIT_RUN_FAILED = 1, EXIT_BAD_INPUT = 2 };

/* A command line, parsed. */
struct invocation {
    struct settings settings;
    ARRAY(const char *) operands;
};

struct command_entry {
    const char *name;
    enum command id;
    const char *synopsis;
    const char *summary;
    const char *details;
    const char *examples;
    size_t least_operands;
    size_t most_operands;
    /* A status other than EXIT_DONE comes with a message in `err`. */
    enum exit_status (*run)(struct invocation *invocation, struct error *err);
};

/* NULL past the last. */
const struct command_entry *command_at(size_t index);

enum exit_status command_run(struct invocation *invocation, struct error *err);
enum exit_status command_model(struct invocation *invocation, struct error *err);
enum exit_status command_corpus(struct invocation *invocation, struct error *err);
enum exit_status command_serve(struct invocation *invocation, struct error *err);
enum exit_status command_sync(struct invocation *invocation, struct error *err);
enum exit_status command_load(struct invocation *invocation, struct error *err);
enum exit_status command_report(struct invocation *invocation, struct error *err);
enum exit_status command_compare(struct invocation *invocation, struct error *err);
enum exit_status command_inspect(struct invocation *invocation, struct error *err);
enum exit_status command_fit(struct invocation *invocation, struct error *err);
enum exit_status command_suites(struct invocation *invocation, struct error *err);

/* Reads the arguments after the command's name. `invocation` borrows from them. */
bool parse_arguments(const struct command_entry *command, char *const *arguments,
                     struct invocation *invocation, struct error *err);
/* Resolves the settings and expands them, and warns of options that no cell uses. */
bool prepare_matrix(struct settings *settings, struct matrix *matrix, struct error *err);

/* Gives the results any --title, which they borrow. */
void take_title(const struct settings *settings, struct results *results);
/* Appends what --ca-file holds. `path` may be NULL. */
bool read_ca_file(const char *path, struct buf *pem, struct error *err);

/* Finishes the --out folder, if there is one, and prints the records. */
bool publish_results(const struct settings *settings, const struct results *results,
                     struct error *err);

/* For the whole program if `command` is NULL. */
void help_add(struct buf *out, const struct command_entry *command);
const char *help_heading(enum option_group group);
/* What an option does, and its choices for a command or, if that is NULL, for any. One line. */
void help_add_meaning(struct buf *out, const enum command *command, enum option_id id);
/* What a command takes for an option when it is given no others; NULL if nothing. */
const char *help_default(enum command command, enum option_id id);

/* To standard output. These free `text`. */
bool print_text(struct buf *text, struct error *err);
bool print_sheet(const struct settings *settings, const struct sheet *sheet, struct error *err);
/* To standard error, after "rpkisim: " and `label`, with what is not printable replaced. */
void print_notice(const char *label, const char *message);
struct warner stderr_warner(void);
