/* Reading model files quickly. C takes the regular case; anything else goes back to Python, which
 * either understands it or words the fault. */
#ifndef TABMDP_READING_H
#define TABMDP_READING_H

#include "tabmdp.h"

/* ---- numerals.c ---- */

/* The decimal numbers between whitespace, correctly rounded. Returns how many there are, or -1 at
 * a word that is none. `numbers` has room for (length + 1) / 2. */
int64_t tm_scan_numbers(const char *text, int64_t length, double *numbers, tm_call *call);

/* ---- sheets.c: see tabmdp/formats/sheets.py ---- */

typedef struct {
    int32_t *codes; /* [row] which of the texts the cell holds; NULL skips the column */
    char *texts;    /* the different cells, each before a newline; room for length + 1 */
    int64_t used;   /* bytes of `texts` */
} tm_column;

/* Returns the number of rows, or -1 unless each is on one line, `width` cells wide, and plainly
 * quoted. Blank rows are skipped. `lines` is [row], and `text` begins on line `line`. */
int32_t tm_split_sheet(const char *text, int64_t length, char delimiter, int32_t width,
                       int32_t max_rows, int32_t line, tm_column *columns, int32_t *lines,
                       tm_call *call);

/* ---- grouping.c: see tabmdp/formats/grouping.py ---- */

typedef struct {
    const int32_t *codes; /* [transition] */
    const double *values; /* [code] */
    int32_t num_values;
} tm_coded;

typedef struct {
    int32_t num_states, num_rows, num_entries;
    int32_t *first_row, *actions; /* [state + 1], [row] */
    int64_t *bounds;              /* [row + 1] */
    int32_t *successors;          /* [entry] */
    double *probabilities, *rewards;
    int32_t repeated[2]; /* the first two transitions found equal in everything, or -1 */
} tm_grouped;

/* `fields` are state, action, successor, probability and reward. A negative action is left out. */
void tm_group(const tm_coded *fields, int32_t count, tm_grouped *grouped, tm_call *call);

/* ---- canonical.c ---- */

/* Whether a sound model holds only what packing could have put there. */
bool tm_is_canonical(const tm_mdp *mdp, int32_t num_actions, tm_call *call);

#endif
