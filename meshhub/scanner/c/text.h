/* Checks and steps over JSON text.
 *
 * A function takes the first byte of a thing and gives the byte after it, or NULL if it is not valid. None needs to
 * know where the text ends: a zero byte stands there, which JSON allows nowhere, and padding follows it. */

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(__SSE2__) && !defined(SCANNER_PLAIN)
#include <emmintrin.h>
#elif defined(__ARM_NEON) && !defined(SCANNER_PLAIN)
#include <arm_neon.h>
#endif

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "words are read with their low byte first"
#endif

#define INLINE static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

enum { PADDING = 64, STRIDE = 16, MOST_DEPTH = 512 };

typedef const uint8_t *Bytes;
typedef struct {
    Bytes bytes;
    size_t length;
} Text;

INLINE bool is_digit(uint8_t byte) { return (uint8_t)(byte - '0') < 10; }
INLINE bool is_letter(uint8_t byte) { return (uint8_t)((byte | 32) - 'a') < 26; }
INLINE bool is_hex(uint8_t byte) { return is_digit(byte) | ((uint8_t)((byte | 32) - 'a') < 6); }

/* Loads up to eight bytes as one number. All eight must be readable, whatever `length` is. */
INLINE uint64_t word_at(Bytes at, size_t length) {
    uint64_t word;
    memcpy(&word, at, 8);
    return length >= 8 ? word : word & ((UINT64_C(1) << length * 8) - 1);
}

/* Compares two texts, eight bytes at a time. Both must be followed by padding. */
INLINE bool same_bytes(Bytes one, Bytes other, size_t length) {
    for (; length > 8; one += 8, other += 8, length -= 8)
        if (word_at(one, 8) != word_at(other, 8)) return false;
    return word_at(one, length) == word_at(other, length);
}

/* Skips white space. A newline counts as that in a whole document, but in JSON Lines it ends the line. */
INLINE Bytes past_blanks(Bytes at, bool is_document) {
    while (RARELY(*at <= ' ') && (*at == ' ' || *at == '\t' || *at == '\r' || (is_document && *at == '\n'))) at++;
    return at;
}

/* Whether the next `STRIDE` bytes hold a quote, a backslash, a control character or a byte beyond ASCII. If so,
 * `plain` is the number of bytes before the first. */
INLINE bool has_special(Bytes at, int *plain) {
#if defined(__SSE2__) && !defined(SCANNER_PLAIN)
    __m128i bytes = _mm_loadu_si128((const __m128i *)at);
    /* Flipping one bit puts the quote beside the control characters, and the comparison is signed. */
    __m128i low = _mm_cmplt_epi8(_mm_xor_si128(bytes, _mm_set1_epi8(2)), _mm_set1_epi8(' ' + 1));
    int found = _mm_movemask_epi8(_mm_or_si128(low, _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'))));
    return found && (*plain = __builtin_ctz((unsigned)found), true);
#elif defined(__ARM_NEON) && !defined(SCANNER_PLAIN)
    uint8x16_t bytes = vld1q_u8(at);
    uint8x16_t low = vcltq_s8(vreinterpretq_s8_u8(veorq_u8(bytes, vdupq_n_u8(2))), vdupq_n_s8(' ' + 1));
    uint8x16_t special = vorrq_u8(low, vceqq_u8(bytes, vdupq_n_u8('\\')));
    uint64_t found = vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(special), 4)), 0);
    return found && (*plain = __builtin_ctzll(found) / 4, true);
#else
    int count = 0;
    while (count < STRIDE && at[count] >= ' ' && at[count] < 0x80 && at[count] != '"' && at[count] != '\\') count++;
    return (*plain = count) < STRIDE;
#endif
}

INLINE Bytes next_special(Bytes at) {
    int plain;
    while (!has_special(at, &plain)) at += STRIDE;
    return at + plain;
}

INLINE bool continues(uint8_t byte) { return (byte & 0xC0) == 0x80; }

/* Steps over one UTF-8 character beyond ASCII. It must be in its shortest form, no surrogate, and at most U+10FFFF. */
INLINE Bytes past_character(Bytes at) {
    uint8_t first = at[0], second = at[1];
    if (first < 0xC2 || !continues(second)) return NULL;
    if (first < 0xE0) return at + 2;
    if (!continues(at[2]) || (first == 0xE0 && second < 0xA0) || (first == 0xED && second > 0x9F)) return NULL;
    if (first < 0xF0) return at + 3;
    if (!continues(at[3]) || first > 0xF4) return NULL;
    return (first == 0xF0 && second < 0x90) || (first == 0xF4 && second > 0x8F) ? NULL : at + 4;
}

/* The character that each byte stands for after a backslash, or 0. */
static const uint8_t UNESCAPED[256] = {
    ['"'] = '"', ['\\'] = '\\', ['/'] = '/', ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t',
};

INLINE bool is_hex_escape(Bytes at) {
    return at[0] == '\\' && at[1] == 'u' && is_hex(at[2]) && is_hex(at[3]) && is_hex(at[4]) && is_hex(at[5]);
}

static Bytes past_unusual_string(Bytes at) {
    for (; *at != '"'; at = next_special(at)) {
        if (*at == '\\') {
            if (UNESCAPED[at[1]]) at += 2;
            else if (is_hex_escape(at)) at += 6;
            else return NULL;
        } else {
            do {
                if (!(at = past_character(at))) return NULL;
            } while (*at >= 0x80);
        }
    }
    return at + 1;
}

/* Checks and steps over a string. `at` is on its opening quote. */
INLINE Bytes past_string(Bytes at) {
    at = next_special(at + 1);
    return RARELY(*at != '"') ? past_unusual_string(at) : at + 1;
}

INLINE uint32_t hex_value(Bytes at) {
    uint32_t value = 0;
    for (int place = 0; place < 4; place++) value = value * 16 + (at[place] & 15u) + (at[place] > '9' ? 9u : 0u);
    return value;
}

INLINE uint8_t *put_character(uint8_t *out, uint32_t code) {
    static const uint8_t LEADS[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (uint8_t)(LEADS[more] | code >> 6 * more);
    while (more--) *out++ = (uint8_t)(0x80 | (code >> 6 * more & 0x3F));
    return out;
}

/* Checks a string and writes it without its escapes, in one pass. `at` is on its first character. The text is never
 * longer than the string, but padding must follow it. Half a surrogate pair becomes U+FFFD. */
static Bytes past_copied_string(Bytes at, uint8_t *start, Text *text) {
    for (uint8_t *out = start;;) {
        int plain;
        while (memcpy(out, at, STRIDE), !has_special(at, &plain)) at += STRIDE, out += STRIDE;
        at += plain, out += plain;
        if (*at == '"') return *text = (Text){start, (size_t)(out - start)}, at + 1;
        if (*at == '\\' && UNESCAPED[at[1]]) {
            *out++ = UNESCAPED[at[1]];
            at += 2;
        } else if (is_hex_escape(at)) {
            uint32_t code = hex_value(at + 2);
            at += 6;
            if (code >> 10 == 0xD800 >> 10 && is_hex_escape(at) && hex_value(at + 2) >> 10 == 0xDC00 >> 10) {
                code = 0x10000 + ((code & 0x3FF) << 10 | (hex_value(at + 2) & 0x3FF));
                at += 6;
            }
            out = put_character(out, code >> 11 == 0xD800 >> 11 ? 0xFFFD : code);
        } else {
            do {
                Bytes end = past_character(at);
                if (!end) return NULL;
                memcpy(out, at, 4);
                out += end - at, at = end;
            } while (*at >= 0x80);
        }
    }
}

INLINE Bytes past_digits(Bytes at) {
    if (!is_digit(*at)) return NULL;
    while (is_digit(*++at)) {}
    return at;
}

INLINE Bytes past_number(Bytes at) {
    at += *at == '-';
    if (!(at = *at == '0' ? at + 1 : past_digits(at))) return NULL;
    if (*at == '.' && !(at = past_digits(at + 1))) return NULL;
    if ((*at | 32) == 'e') return past_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
    return at;
}

INLINE bool is_null(Bytes at) { return !memcmp(at, "null", 4); }

/* Steps over a number, `true`, `false` or `null`. */
INLINE Bytes past_literal(Bytes at) {
    if (*at <= '9') return past_number(at);
    if (is_null(at) || !memcmp(at, "true", 4)) return at + 4;
    return memcmp(at, "false", 5) ? NULL : at + 5;
}

INLINE Bytes past_colon(Bytes at, bool is_document) {
    if (RARELY(*at != ':') && *(at = past_blanks(at, is_document)) != ':') return NULL;
    return past_blanks(at + 1, is_document);
}

/* Steps over an array or an object that nests at most `room` levels, itself included. */
static Bytes past_container(Bytes at, int room, bool is_document) {
    uint8_t closers[MOST_DEPTH], closer = 0;
    int depth = 0;
    for (;;) {
        if (*at == '"') {
            if (!(at = past_string(at))) return NULL;
        } else if ((*at | 32) == '{') {
            if (depth >= room) return NULL;
            closers[depth++] = closer;
            closer = (uint8_t)(*at + 2);
            at = past_blanks(at + 1, is_document);
            if (*at != closer) goto item;
        } else if (!(at = past_literal(at))) {
            return NULL;
        }
        while (*at != ',') {
            if (*at == closer) {
                at++;
                if (!--depth) return at;
                closer = closers[depth];
            } else {
                Bytes next = past_blanks(at, is_document);
                if (next == at) return NULL;
                at = next;
            }
        }
        at = past_blanks(at + 1, is_document);
    item:
        if (closer == '}' && !(*at == '"' && (at = past_string(at)) && (at = past_colon(at, is_document))))
            return NULL;
    }
}

INLINE Bytes past_value(Bytes at, int room, bool is_document) {
    if (*at == '"') return past_string(at);
    return (*at | 32) == '{' ? past_container(at, room, is_document) : past_literal(at);
}
