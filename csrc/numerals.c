/* Decimal numbers, read several times faster than by strtod and to the same bits. */
#include "model/internal.h"
#include "tabmdp_reading.h"

enum { MAX_DIGITS = 19, MAX_FIVES = 27, MAX_WORD = 64 }; /* 10^19 and 5^27 fit in 64 bits */

static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
static bool is_digit(char c) { return c >= '0' && c <= '9'; }

/* digits / 10^places. `fives` holds the powers of 5. */
static bool divide(uint64_t digits, int64_t places, const uint64_t *fives, double *value) {
    if (places < 0 || places > MAX_FIVES) return false;
    if (digits < 1ull << 53 && places <= 22) { /* both are exact, so there is one rounding */
        *value = (double)digits / ((double)fives[places] * (double)(1 << places));
        return true;
    }
#ifdef __SIZEOF_INT128__
    /* A quotient of 63 or 64 bits, whose last says if anything remained, rounds as the true one. */
    int up = __builtin_clzll(digits | 1), down = __builtin_clzll(fives[places]);
    unsigned __int128 dividend = (unsigned __int128)(digits << up) << 63;
    uint64_t divisor = fives[places] << down, quotient = (uint64_t)(dividend / divisor);
    quotient |= (unsigned __int128)quotient * divisor != dividend;
    *value = ldexp((double)quotient, down - up - 63 - (int)places);
    return true;
#else
    return false;
#endif
}

/* strtod follows the locale, but then it stops short, and Python takes over. */
static bool slowly(const char *word, const char *end, double *value) {
    char copy[MAX_WORD], *stop;
    if (end - word >= MAX_WORD) return false;
    memcpy(copy, word, (size_t)(end - word));
    copy[end - word] = 0;
    *value = strtod(copy, &stop);
    return !*stop;
}

/* Reads the word at `at`. Returns its end, or NULL if it is no number. */
static const char *read_number(const char *at, const char *end, const uint64_t *fives,
                               double *value) {
    bool negative = *at == '-', point = false;
    const char *word = at += negative || *at == '+';
    uint64_t digits = 0;
    int64_t significant = 0, places = 0, exponent = 0;
    for (; at < end && (is_digit(*at) || (*at == '.' && !point)); at++) {
        if (*at == '.') point = true;
        else {
            digits = 10 * digits + (uint64_t)(*at - '0');
            significant += significant || digits;
            places += point;
        }
    }
    if (at - word == point) return NULL;
    if (at < end && (*at == 'e' || *at == 'E')) {
        bool down = ++at < end && *at == '-';
        at += at < end && (*at == '-' || *at == '+');
        if (at == end || !is_digit(*at)) return NULL;
        for (; at < end && is_digit(*at) && exponent < 10000; at++)
            exponent = 10 * exponent + *at - '0';
        places += down ? exponent : -exponent;
    }
    if (at < end && !is_space(*at)) return NULL;
    if (!significant) *value = 0;
    else if (!(significant <= MAX_DIGITS && divide(digits, places, fives, value)) &&
             !slowly(word, at, value))
        return NULL;
    if (negative) *value = -*value;
    return at;
}

int64_t tm_scan_numbers(const char *text, int64_t length, double *numbers, tm_call *call) {
    uint64_t fives[MAX_FIVES + 1] = {1};
    for (int power = 1; power <= MAX_FIVES; power++) fives[power] = 5 * fives[power - 1];
    tm_prefer_huge_pages(numbers, (size_t)(length + 1) / 2 * sizeof *numbers);
    int64_t count = 0;
    for (const char *at = text, *end = text + length; at < end && !tm_spend(call, 1);) {
        if (is_space(*at)) at++;
        else if (!(at = read_number(at, end, fives, &numbers[count++]))) return -1;
    }
    return count;
}
