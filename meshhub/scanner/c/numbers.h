/* Turns checked text into numbers and times, exactly as Python does. What is rare is left to Python. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

__extension__ typedef unsigned __int128 Wide;

enum { EXACT_DIGITS = 19, LONGEST_NUMBER = 100, LARGEST_EXPONENT = 9999 };

static const double POWERS_OF_TEN[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                       1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* Computes `digits / 10**places`, correctly rounded. The integer quotient has over 64 bits, and its last bit is set
 * if there was a remainder, so the only rounding is the conversion to a double. */
static double divided(uint64_t digits, int places) {
    uint64_t fives = 1;
    for (int place = 0; place < places; place++) fives *= 5;
    int shift = 64 + __builtin_clzll(digits);
    Wide scaled = (Wide)digits << shift, quotient = scaled / fives;
    return ldexp((double)(quotient | (quotient * fives != scaled)), -shift - places);
}

/* Converts with the C library, which also rounds correctly. The decimal point is removed, as it depends on the locale. */
static double by_library(Text written, int exponent) {
    char plain[LONGEST_NUMBER + 16];
    size_t length = 0;
    for (size_t place = 0; place < written.length && (written.bytes[place] | 32) != 'e'; place++)
        if (is_digit(written.bytes[place])) plain[length++] = (char)written.bytes[place];
    snprintf(plain + length, sizeof plain - length, "e%d", exponent);
    return strtod(plain, NULL);
}

/* Finds the double nearest to a JSON number. Returns false for an extreme spelling, which Python then reads. */
INLINE bool to_double(Text written, double *number) {
    if (RARELY(written.length > LONGEST_NUMBER)) return false;
    bool is_negative = *written.bytes == '-';
    Bytes at = written.bytes + is_negative, end = written.bytes + written.length;
    uint64_t digits = 0;
    int count = 0, exponent = 0;
    for (bool is_fraction = false; at < end && (*at | 32) != 'e'; at++) {
        if (*at == '.') {
            is_fraction = true;
        } else {
            digits = digits * 10 + (*at & 15u);
            count += count || *at != '0';
            exponent -= is_fraction;
        }
    }
    if (at < end) {
        int sign = at[1] == '-' ? -1 : 1, power = 0;
        for (at += is_digit(at[1]) ? 1 : 2; at < end; at++)
            if ((power = power * 10 + (*at & 15)) > LARGEST_EXPONENT) return false;
        exponent += sign * power;
    }
    double size;
    if (count > EXACT_DIGITS) size = by_library(written, exponent);
    else if (!exponent || !digits) size = (double)digits;
    else if (digits >> 53 == 0 && exponent < 0 && exponent >= -22) size = (double)digits / POWERS_OF_TEN[-exponent];
    else if (exponent < 0 && exponent >= -27) size = divided(digits, -exponent);
    else size = by_library(written, exponent);
    *number = is_negative ? -size : size;
    return true;
}

/* Reads 1 to 19 digits, which may follow a minus, into `magnitude`. Returns false for any other text. */
static bool to_magnitude(Text text, uint64_t *magnitude) {
    size_t place = text.length && *text.bytes == '-';
    if (text.length == place || text.length - place > EXACT_DIGITS) return false;
    for (*magnitude = 0; place < text.length; place++) {
        if (!is_digit(text.bytes[place])) return false;
        *magnitude = *magnitude * 10 + (text.bytes[place] & 15u);
    }
    return true;
}

typedef enum { IS_TIME, IS_NO_TIME, MAY_BE_TIME } TimeReading;

/* Reads two digits. Anything else gives 10000, which fails the caller's check of the range. */
INLINE int two_digits(Bytes at) { return is_digit(at[0]) && is_digit(at[1]) ? at[0] * 10 + at[1] - '0' * 11 : 10000; }

INLINE int64_t days_since_1970(int year, int month, int day) {
    static const int DAYS_BEFORE[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
    int leaps_to = year - (month <= 2);
    return (year - 1) * 365 + leaps_to / 4 - leaps_to / 100 + leaps_to / 400 + DAYS_BEFORE[month - 1] + day - 719163;
}

/* Reads `2026-10-16T09:00:00.123Z`, with a fraction of any length or none, and with `Z` or `+02:00`. */
static TimeReading to_microseconds(Text text, int64_t *microseconds) {
    static const int DAYS_IN[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    Bytes at = text.bytes, end = at + text.length;
    if (text.length < 4 || two_digits(at) > 99 || two_digits(at + 2) > 99) return IS_NO_TIME;
    if (text.length < 19 || at[4] != '-' || at[7] != '-' || (at[10] != 'T' && at[10] != ' ')) return MAY_BE_TIME;
    int year = two_digits(at) * 100 + two_digits(at + 2), month = two_digits(at + 5), day = two_digits(at + 8);
    int hour = two_digits(at + 11), minute = two_digits(at + 14), second = two_digits(at + 17);
    if (at[13] != ':' || at[16] != ':' || hour > 23 || minute > 59 || second > 59) return MAY_BE_TIME;
    if (year < 2 || year > 9998 || month < 1 || month > 12 || day < 1) return MAY_BE_TIME;
    bool is_leap_day = month == 2 && day == 29 && year % 4 == 0 && (year % 100 || year % 400 == 0);
    if (day > DAYS_IN[month - 1] && !is_leap_day) return MAY_BE_TIME;
    int fraction = 0, zone = 0;
    at += 19;
    if (end - at >= 2 && *at == '.' && is_digit(at[1]))
        for (int worth = 100000; ++at < end && is_digit(*at); worth /= 10) fraction += (*at & 15) * worth;
    if (at == end) return IS_NO_TIME;
    if (end - at == 6 && (*at == '+' || *at == '-') && at[3] == ':' && two_digits(at + 1) < 24 && two_digits(at + 4) < 60)
        zone = (two_digits(at + 1) * 60 + two_digits(at + 4)) * (*at == '-' ? -1 : 1);
    else if (end - at != 1 || *at != 'Z') return MAY_BE_TIME;
    int64_t minutes = (days_since_1970(year, month, day) * 24 + hour) * 60 + minute - zone;
    *microseconds = (minutes * 60 + second) * 1000000 + fraction;
    return IS_TIME;
}
