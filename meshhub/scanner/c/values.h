/* Reads single values into cells, and steps through arrays and objects. NULL leaves the line to the careful parser. */

INLINE Bytes skip(const Scanner *scanner, Bytes at) { return past_value(at, scanner->room, scanner->is_document); }

/* A text that is not plain ASCII is written to the scratch space, where it lasts until the next unless it is kept. */
INLINE Bytes read_string(Scanner *scanner, Bytes at, Text *text) {
    Bytes end = next_special(at + 1);
    *text = (Text){at + 1, (size_t)(end - at - 1)};
    return RARELY(*end != '"') ? past_copied_string(at + 1, scanner->scratch_end, text) : end + 1;
}

INLINE void keep(Scanner *scanner, Text text) {
    if (RARELY(text.bytes == scanner->scratch_end)) scanner->scratch_end += text.length;
}

/* Reads a key and its colon, and returns where its value starts. */
INLINE Bytes read_key(Scanner *scanner, Bytes at, Text *key) {
    if (RARELY(*at != '"' || !(at = read_string(scanner, at, key)))) return NULL;
    return past_colon(at, scanner->is_document);
}

INLINE bool is_cached_key(const CachedKey *cached, Bytes at) {
    uint64_t differences = 0;
    for (int word = 0; word < 3; word++)
        differences |= (word_at(at + word * 8, 8) ^ cached->words[word]) & cached->masks[word];
    return !differences && cached->length;
}

/* Looks up a key that was not the cached one. It is cached in turn if it is short and its colon follows directly. */
static Bytes learn_key(Scanner *scanner, const Node *node, CachedKey *cached, Bytes start) {
    Text key;
    Bytes end = read_key(scanner, start, &key);
    if (!end) return NULL;
    size_t length = key.length + 3;
    cached->link = field_of(scanner, node, key);
    cached->length =
        key.bytes == start + 1 && length <= sizeof cached->words && start[length - 1] == ':' ? (int32_t)length : 0;
    memcpy(cached->words, start, sizeof cached->words);
    memset(cached->masks, 0, sizeof cached->masks);
    memset(cached->masks, 0xFF, (size_t)cached->length);
    return end;
}

/* Reads a key as `read_key` does, and gives the field that it names. The key in `slot` of the cache is tried first. */
INLINE Bytes read_field(Scanner *scanner, const Node *node, size_t slot, Bytes at, int *link) {
    CachedKey *cached = &index_of(scanner, node)->cached_keys[slot % CACHED_KEYS];
    if (RARELY(!is_cached_key(cached, at))) at = learn_key(scanner, node, cached, at);
    else at = past_blanks(at + cached->length, scanner->is_document);
    *link = cached->link;
    return at;
}

/* Enters an array or object. Returns true with `*at` on its first item. If it is empty, returns false with `*at` past
 * its end, and if it is not valid, with `*at` NULL. */
INLINE bool first_item(Scanner *scanner, Bytes *at, uint8_t opener) {
    if (RARELY(**at != opener || scanner->room <= 0)) return *at = NULL, false;
    *at = past_blanks(*at + 1, scanner->is_document);
    if (**at == opener + 2) return ++*at, false;
    scanner->room--;
    return true;
}

/* Moves to the next item, with the same results as `first_item`. `*at` is NULL if the last item was not valid. */
INLINE bool next_item(Scanner *scanner, Bytes *at, uint8_t opener) {
    if (RARELY(!*at)) return false;
    *at = past_blanks(*at, scanner->is_document);
    if (**at == ',') return *at = past_blanks(*at + 1, scanner->is_document), true;
    *at = **at == opener + 2 ? *at + 1 : NULL;
    scanner->room++;
    return false;
}

#define EACH_ITEM(at, opener) \
    for (bool more = first_item(scanner, &at, opener); more; more = next_item(scanner, &at, opener))

/* The hash of `digests.py`, which explains it. */

enum { OF_STRING = 1, OF_LITERAL, OF_ARRAY, OF_OBJECT };

INLINE uint64_t mixed(uint64_t number) {
    number = (number ^ number >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    number = (number ^ number >> 27) * UINT64_C(0x94D049BB133111EB);
    return number ^ number >> 31;
}

static uint64_t digest_of_text(Text text, unsigned kind) {
    const uint64_t factor = UINT64_C(0xB7E151628AED3361);
    const Wide prime = ((Wide)factor << 64) - 1;
    Wide rest = 0;
    for (size_t place = 0; place < text.length; place += 8) {
        rest += word_at(text.bytes + place, text.length - place);
        rest = (Wide)(uint64_t)rest * factor + (rest >> 64);
    }
    if (rest >= prime) rest -= prime;
    return mixed(mixed(mixed((uint64_t)rest) + (uint64_t)(rest >> 64)) + text.length * 8 + kind);
}

INLINE uint64_t digest_of_member(uint64_t key, uint64_t value) { return mixed(key * 3 + value); }

static Bytes read_digest(Scanner *scanner, Bytes at, uint64_t *digest) {
    Text text;
    uint64_t part = 0;
    if (*at == '"') {
        if ((at = read_string(scanner, at, &text))) *digest = digest_of_text(text, OF_STRING);
    } else if (*at == '[') {
        *digest = OF_ARRAY;
        EACH_ITEM(at, '[') {
            at = read_digest(scanner, at, &part);
            *digest = mixed(*digest * 3 + part);
        }
    } else if (*at == '{') {
        *digest = OF_OBJECT;
        EACH_ITEM(at, '{') {
            if (!(at = read_key(scanner, at, &text))) return NULL;
            uint64_t key = digest_of_text(text, OF_STRING);
            at = read_digest(scanner, at, &part);
            *digest += digest_of_member(key, part);
        }
        *digest = mixed(*digest);
    } else {
        Bytes start = at;
        if ((at = past_literal(at))) *digest = digest_of_text((Text){start, (size_t)(at - start)}, OF_LITERAL);
    }
    return at;
}

static bool is_id(Text text) {
    if (text.length > 32) return false;
    uint8_t hex = 0, base64 = 0;
    for (size_t place = 0; place < text.length; place++) hex += is_hex(text.bytes[place]); /* in vector steps */
    if (hex == text.length) return true;
    for (Bytes at = text.bytes; base64 < text.length; at++, base64++)
        if (!is_digit(*at) && !is_letter(*at) && !memchr("+/_-", *at, 4)) break;
    if (text.length == 12) return base64 == 11 && text.bytes[11] == '=';
    return text.length == 24 && base64 == 22 && !memcmp(text.bytes + 22, "==", 2);
}

typedef enum { FITS, IS_MASKED, DOES_NOT_FIT, IS_UNCLEAR } Fit;

INLINE Fit as_text(Text text, Cell *cell) {
    cell->bytes = text.bytes, cell->length = (uint32_t)text.length;
    return FITS;
}

static Fit as_integer(Text digits, uint64_t magnitude, Cell *cell) {
    if (magnitude > INT64_MAX) return DOES_NOT_FIT;
    cell->whole = *digits.bytes == '-' ? -(int64_t)magnitude : (int64_t)magnitude;
    return FITS;
}

INLINE Fit from_string(Scanner *scanner, const Node *node, Text text, Cell *cell) {
    uint64_t magnitude;
    if (node->kind == TEXT || node->kind == WORD || (node->kind == ID && is_id(text)))
        return keep(scanner, text), as_text(text, cell);
    if (node->kind == TIME || node->kind == MASKABLE_TIME) {
        TimeReading reading = to_microseconds(text, &cell->whole);
        if (reading == IS_NO_TIME) return node->kind == TIME ? DOES_NOT_FIT : IS_MASKED;
        return reading == IS_TIME ? FITS : IS_UNCLEAR;
    }
    if (node->kind == INTEGER && to_magnitude(text, &magnitude)) return as_integer(text, magnitude, cell);
    Text exact = {scanner->texts + (node->kind == EXACT_TEXT ? node->which : 0), (size_t)node->amount};
    if (node->kind == EXACT_TEXT && text.length == exact.length && same_bytes(text.bytes, exact.bytes, text.length))
        return as_text(exact, cell);
    return DOES_NOT_FIT;
}

INLINE Fit from_number(const Scanner *scanner, const Node *node, Text written, Cell *cell) {
    uint64_t magnitude;
    double number;
    if (node->kind == WORD) return as_text(written, cell);
    if (node->kind == INTEGER && to_magnitude(written, &magnitude)) return as_integer(written, magnitude, cell);
    if (node->kind != NUMBER && node->kind != WHOLE && node->kind != INTEGER && node->kind != EXACT_WHOLE)
        return DOES_NOT_FIT;
    if (!to_double(written, &number)) return IS_UNCLEAR;
    if (node->kind == INTEGER ? fabs(number) >= 0x1p63 : fabs(number) > scanner->largest_number) return DOES_NOT_FIT;
    if (node->kind == NUMBER) return cell->number = number, FITS;
    cell->whole = (int64_t)number;
    return (double)cell->whole == number && (node->kind != EXACT_WHOLE || cell->whole == node->amount) ? FITS : DOES_NOT_FIT;
}

/* Steps over any valid value, and says in `fit` whether the cell now holds it. */
INLINE Bytes read_scalar(Scanner *scanner, const Node *node, Bytes at, Cell *cell, Fit *fit) {
    Bytes start = at;
    Text text;
    *fit = DOES_NOT_FIT;
    if (RARELY(node->kind == DIGEST || node->kind == ANY)) {
        uint64_t digest = 0;
        if (node->kind == ANY || !is_null(at)) *fit = FITS;
        at = read_digest(scanner, at, &digest);
        cell->whole = (int64_t)digest;
    } else if (*at == '"') {
        if ((at = read_string(scanner, at, &text))) *fit = from_string(scanner, node, text, cell);
    } else if ((at = skip(scanner, at))) {
        text = (Text){start, (size_t)(at - start)};
        if (*start <= '9') *fit = from_number(scanner, node, text, cell);
        else if ((*start == 't' || *start == 'f') && node->kind == WORD) *fit = as_text(text, cell);
        else if ((*start == 't' || *start == 'f') && node->kind == FLAG) cell->whole = *start == 't', *fit = FITS;
    }
    return RARELY(*fit == IS_UNCLEAR) ? NULL : at;
}

INLINE Cell *cell_of(const Scanner *scanner, const Target *target) {
    int32_t row = scanner->row;
    for (int32_t up = target->up; up; up--) row = scanner->rows[row].outer;
    return &scanner->cells[scanner->rows[row].cells + (size_t)target->column];
}

/* Stores a value in each target cell that holds none of a lower rank. The digests of several pairs are added up. */
INLINE void store(const Scanner *scanner, const Node *node, Cell value) {
    for (const Target *target = scanner->targets + node->first, *end = target + node->count; target < end; target++) {
        Cell *cell = cell_of(scanner, target);
        if (!RARELY(cell->rank != ABSENT) || target->rank < cell->rank)
            cell->whole = value.whole, cell->length = value.length, cell->rank = target->rank;
        else if (node->kind == DIGEST && target->rank == cell->rank)
            cell->whole = (int64_t)((uint64_t)cell->whole + (uint64_t)value.whole);
    }
}
