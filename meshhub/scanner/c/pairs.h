/* Picks wanted values out of a list of keys and values, by the rules of `pairs.py`.
 *
 * The list's node has the wanted keys as fields. Its inner node has the two fields of a pair, and that one's the boxes.
 * If short values are listed too, `which` is the node of their rows, and `amount` the most bytes that they may have. */

static Bytes read_row(Scanner *scanner, const Node *node, Bytes at);

INLINE bool matches_pattern(const Scanner *scanner, const Field *field, Text key) {
    size_t length = (size_t)field->length, suffix_length = (size_t)field->suffix_length;
    return key.length >= length + suffix_length && same_bytes(key.bytes, scanner->texts + field->text, length) &&
           same_bytes(key.bytes + key.length - suffix_length, scanner->texts + field->suffix, suffix_length);
}

enum { MOST_TAKERS = 16 };

typedef struct {
    const Node *nodes[MOST_TAKERS];
    int count;
    uint64_t key_digest;
    bool is_hashed;
    const Node *listing; /* the list, once the pair has a key, if it lists short values */
    Text key;
} Takers;

INLINE bool add_taker(const Scanner *scanner, Takers *takers, int link, Text key) {
    if (takers->count == MOST_TAKERS) return false;
    const Node *node = takers->nodes[takers->count++] = &scanner->nodes[scanner->fields[link - 1].node];
    if (node->kind == DIGEST) takers->is_hashed = true, takers->key_digest = digest_of_text(key, OF_STRING);
    return true;
}

static bool find_takers(const Scanner *scanner, const Node *list, Text key, Takers *takers) {
    const uint16_t *next = scanner->next_fields;
    for (int link = field_of(scanner, list, key); link; link = field_from(scanner, next[link - 1], key))
        if (!add_taker(scanner, takers, link, key)) return false;
    for (int link = index_of(scanner, list)->patterns; link; link = next[link - 1])
        if (matches_pattern(scanner, &scanner->fields[link - 1], key) && !add_taker(scanner, takers, link, key))
            return false;
    return true;
}

/* Whether the value from `start` to `end` is a text, a number or a flag of at most `most` bytes. */
INLINE bool is_short(Scanner *scanner, Bytes start, Bytes end, size_t most) {
    size_t length = (size_t)(end - start);
    Text text;
    if (*start != '"') return *start != '[' && *start != '{' && length <= most;
    if (length <= most + 2) return true;
    /* An escape of six bytes may stand for one. */
    return length <= most * 6 + 2 && read_string(scanner, start, &text) && text.length <= most;
}

static Bytes offer(Scanner *scanner, const Takers *takers, Bytes start) {
    Bytes end = NULL;
    uint8_t *scratch = scanner->scratch_end, *kept = scratch;
    if (is_null(start)) return start + 4;
    for (int number = 0; number < takers->count; number++) {
        const Node *node = takers->nodes[number];
        Cell cell = {0};
        Fit fit;
        if (!(end = read_scalar(scanner, node, start, &cell, &fit))) return NULL;
        if (node->kind == DIGEST) cell.whole = (int64_t)digest_of_member(takers->key_digest, (uint64_t)cell.whole);
        if (fit == FITS) store(scanner, node, cell);
        /* Each taker writes the same text to the same place, or the scratch space could run out. */
        if (scanner->scratch_end > kept) kept = scanner->scratch_end;
        scanner->scratch_end = scratch;
    }
    if (!takers->count && !(end = skip(scanner, start))) return NULL;
    if (takers->listing && is_short(scanner, start, end, (size_t)takers->listing->amount)) {
        scanner->key = takers->key;
        if (!read_row(scanner, &scanner->nodes[takers->listing->which], start)) return NULL;
    }
    if (kept > scanner->scratch_end) scanner->scratch_end = kept;
    return end;
}

static Bytes read_boxed(Scanner *scanner, const Node *boxes, const Takers *takers, Bytes at) {
    if (!takers->count && !takers->listing) return skip(scanner, at);
    if (*at != '{' || !boxes->count) return offer(scanner, takers, at);
    int taken = 0;
    EACH_ITEM(at, '{') {
        Text key;
        if (!(at = read_key(scanner, at, &key))) return NULL;
        int box = field_of(scanner, boxes, key);
        if (!box || (box != taken && is_null(at))) {
            at = skip(scanner, at);
        } else {
            if (taken) return NULL; /* a second value would have to undo the first */
            taken = box;
            at = offer(scanner, takers, at);
        }
    }
    return at;
}

static Bytes read_pair(Scanner *scanner, const Node *list, Bytes at) {
    const Node *pair = &scanner->nodes[list->inner], *boxes = &scanner->nodes[pair->inner];
    Takers takers;
    takers.count = 0, takers.key_digest = 0, takers.is_hashed = false, takers.listing = NULL;
    Bytes value = NULL;
    bool has_key = false;
    EACH_ITEM(at, '{') {
        Text text;
        if (!(at = read_key(scanner, at, &text))) return NULL;
        int link = field_of(scanner, pair, text);
        if (!link) {
            at = skip(scanner, at);
        } else if (link - 1 != pair->first) {
            if (value) return NULL;
            at = read_boxed(scanner, boxes, &takers, value = at);
        } else {
            if (has_key || *at != '"' || !(at = read_string(scanner, at, &text))) return NULL;
            has_key = true;
            if (!find_takers(scanner, list, text, &takers)) return NULL;
            if (list->which && !takers.is_hashed) keep(scanner, text), takers.key = text, takers.listing = list;
            if (value && !read_boxed(scanner, boxes, &takers, value)) return NULL;
        }
    }
    return at;
}
