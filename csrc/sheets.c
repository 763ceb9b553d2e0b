/* Split delimited text into columns, keeping each different cell once. */
#include "model/internal.h"
#include "tabmdp_reading.h"

typedef struct {
    const char *text;
    int64_t length;
} cell;

typedef struct {
    uint32_t hash;
    int32_t code; /* plus 1; 0 in a free slot */
} slot;

/* The different cells of one column. */
typedef struct {
    slot *slots;
    uint32_t mask;
    int32_t count;
    int64_t *starts; /* [code + 1] within the column's texts */
} dictionary;

static uint32_t hash_of(cell word) {
    uint64_t hash = 0, chunk;
    int64_t i = 0;
    for (; i + 8 <= word.length; i += 8) {
        memcpy(&chunk, word.text + i, 8);
        hash = (hash ^ hash >> 29 ^ chunk) * 0xBF58476D1CE4E5B9u;
    }
    for (; i < word.length; i++) hash = 131 * hash + (uint8_t)word.text[i];
    return (uint32_t)((hash ^ hash >> 32) * 0x9E3779B97F4A7C15u >> 32);
}

static bool holds(const dictionary *known, const tm_column *column, int32_t code, cell word) {
    int64_t start = known->starts[code];
    return known->starts[code + 1] - start - 1 == word.length &&
           !memcmp(column->texts + start, word.text, (size_t)word.length);
}

static void grow(dictionary *known, tm_call *call) {
    uint32_t mask = 4 * known->mask + 3;
    slot *slots = TM_NEW(call, slot, (size_t)mask + 1);
    if (!slots) return;
    for (uint64_t old = 0; old <= known->mask; old++) {
        if (!known->slots[old].code) continue;
        uint32_t at = known->slots[old].hash & mask;
        while (slots[at].code) at = (at + 1) & mask;
        slots[at] = known->slots[old];
    }
    known->slots = slots;
    known->mask = mask;
}

static int32_t code_of(dictionary *known, tm_column *column, cell word, tm_call *call) {
    uint32_t hash = hash_of(word), at = hash & known->mask;
    for (; known->slots[at].code; at = (at + 1) & known->mask) {
        int32_t code = known->slots[at].code - 1;
        if (known->slots[at].hash == hash && holds(known, column, code, word)) return code;
        tm_spend(call, 1);
    }
    memcpy(column->texts + column->used, word.text, (size_t)word.length);
    column->used += word.length;
    column->texts[column->used++] = '\n';
    known->starts[++known->count] = column->used;
    known->slots[at] = (slot){hash, known->count};
    if ((uint32_t)known->count > known->mask / 2) grow(known, call);
    return known->count - 1;
}

/* Splits one line. Returns the number of cells, or -1 if there are too many or odd quotes. */
static int32_t split_line(const char *at, const char *end, char delimiter, int32_t width,
                          cell *cells) {
    for (int32_t count = 0; count < width; at++) {
        while (at < end && *at == ' ') at++;
        bool quoted = at < end && *at == '"';
        const char *text = at += quoted;
        for (char stop = quoted ? '"' : delimiter; at < end && *at != stop;) at++;
        cells[count++] = (cell){text, at - text};
        if (quoted && at++ == end) return -1;
        if (at == end) return count;
        if (*at != delimiter) return -1;
    }
    return -1;
}

int32_t tm_split_sheet(const char *text, int64_t length, char delimiter, int32_t width,
                       int32_t max_rows, int32_t line, tm_column *columns, int32_t *lines,
                       tm_call *call) {
    cell *cells = TM_NEW(call, cell, width);
    dictionary *known = TM_NEW(call, dictionary, width);
    TM_EACH(c, width, call) if (columns[c].codes) {
        known[c] = (dictionary){TM_NEW(call, slot, 256), 255, 0, NULL};
        tm_prefer_huge_pages(columns[c].texts, (size_t)length);
        tm_prefer_huge_pages(columns[c].codes, (size_t)max_rows * sizeof(int32_t));
        known[c].starts = TM_NEW(call, int64_t, (size_t)max_rows + 1);
    }
    int32_t rows = 0;
    for (int64_t at = 0; at < length && !tm_spend(call, 8 * (int64_t)width); line++) {
        const char *newline = memchr(text + at, '\n', (size_t)(length - at));
        int64_t end = newline ? newline - text : length, filled = 0;
        int32_t count = split_line(text + at, text + end, delimiter, width, cells);
        at = end + 1;
        for (int32_t c = 0; c < count; c++) filled += cells[c].length;
        if (count > 0 && !filled) continue;
        if (count != width || rows == max_rows) return -1;
        for (int32_t c = 0; c < width; c++) {
            int32_t *codes = columns[c].codes;
            if (!codes) continue;
            bool as_above = rows && holds(&known[c], &columns[c], codes[rows - 1], cells[c]);
            codes[rows] = as_above ? codes[rows - 1] : code_of(&known[c], &columns[c], cells[c], call);
        }
        lines[rows++] = line;
    }
    return rows;
}
