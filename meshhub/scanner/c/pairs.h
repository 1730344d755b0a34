/* Picks wanted values out of a list of keys and values, by the rules of `pairs.py`.
 *
 * The fields of the list's node are the wanted keys. Those of its inner node are the two members of a pair, and those
 * of the next inner node are the boxes that may wrap a value, such as `intValue`.
 * If short values are listed too, `which` is the node of their rows, and `amount` the most bytes that they may have. */

static Bytes read_row(Scanner *scanner, const Node *node, Bytes at);

INLINE bool matches_pattern(const Scanner *scanner, const Field *field, Text key) {
    size_t length = (size_t)field->length, suffix_length = (size_t)field->suffix_length;
    return key.length >= length + suffix_length && same_bytes(key.bytes, scanner->texts + field->text, length) &&
           same_bytes(key.bytes + key.length - suffix_length, scanner->texts + field->suffix, suffix_length);
}

INLINE bool add_match(const Scanner *scanner, Matches *matches, int link, Text key) {
    if (matches->count == MOST_MATCHES) return false;
    const Node *node = matches->nodes[matches->count++] = &scanner->nodes[scanner->fields[link - 1].node];
    if (node->kind == DIGEST) matches->is_hashed = true, matches->key_digest = digest_of_text(key, OF_STRING);
    return true;
}

static bool find_matches(const Scanner *scanner, const Node *list, Text key, Matches *matches) {
    const uint16_t *next = scanner->next_fields;
    matches->count = 0, matches->is_hashed = false;
    for (int link = field_of(scanner, list, key); link; link = field_from(scanner, next[link - 1], key))
        if (!add_match(scanner, matches, link, key)) return false;
    for (int link = index_of(scanner, list)->patterns; link; link = next[link - 1])
        if (matches_pattern(scanner, &scanner->fields[link - 1], key) && !add_match(scanner, matches, link, key))
            return false;
    matches->listing = list->which && !matches->is_hashed ? list : NULL;
    return true;
}

/* The matches of a key, or NULL if they are too many. They last until the next key is looked up. */
INLINE const Matches *matches_of(Scanner *scanner, const Node *list, Text key) {
    KnownKey *known = &scanner->known_keys[hash_of(key, list) % KNOWN_KEYS];
    bool is_known = known->list == list && known->length == key.length && same_bytes(known->bytes, key.bytes, key.length);
    if (RARELY(!is_known)) {
        known->list = NULL;
        if (!find_matches(scanner, list, key, &known->matches)) return NULL;
        if (key.length <= MOST_KNOWN_BYTES) {
            known->list = list, known->length = key.length;
            memcpy(known->bytes, key.bytes, key.length);
        }
    }
    if (known->matches.listing) keep(scanner, known->matches.key = key);
    return &known->matches;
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

static Bytes offer(Scanner *scanner, const Matches *matches, Bytes start) {
    Bytes end = NULL;
    uint8_t *scratch = scanner->scratch_end, *kept = scratch;
    if (is_null(start)) return start + 4;
    for (int number = 0; number < matches->count; number++) {
        const Node *node = matches->nodes[number];
        Cell cell = {0};
        Fit fit;
        if (!(end = read_scalar(scanner, node, start, &cell, &fit))) return NULL;
        if (node->kind == DIGEST) cell.whole = (int64_t)digest_of_member(matches->key_digest, (uint64_t)cell.whole);
        if (fit == FITS) store(scanner, node, cell);
        /* Each matching field writes the same text to the same place, or the scratch space could run out. */
        if (scanner->scratch_end > kept) kept = scanner->scratch_end;
        scanner->scratch_end = scratch;
    }
    if (!matches->count && !(end = skip(scanner, start))) return NULL;
    if (matches->listing && is_short(scanner, start, end, (size_t)matches->listing->amount)) {
        scanner->key = matches->key;
        if (!read_row(scanner, &scanner->nodes[matches->listing->which], start)) return NULL;
    }
    if (kept > scanner->scratch_end) scanner->scratch_end = kept;
    return end;
}

static Bytes read_boxed(Scanner *scanner, const Node *boxes, const Matches *matches, Bytes at) {
    if (!matches->count && !matches->listing) return skip(scanner, at);
    if (*at != '{' || !boxes->count) return offer(scanner, matches, at);
    int taken = 0;
    EACH_ITEM(at, '{') {
        int box;
        if (!(at = read_field(scanner, boxes, at[1], at, &box))) return NULL; /* Boxes differ in their first letter. */
        if (!box || (box != taken && is_null(at))) {
            at = skip(scanner, at);
        } else {
            if (taken) return NULL; /* a second value would have to undo the first */
            taken = box;
            at = offer(scanner, matches, at);
        }
    }
    return at;
}

static Bytes read_pair(Scanner *scanner, const Node *list, Bytes at) {
    const Node *pair = &scanner->nodes[list->inner], *boxes = &scanner->nodes[pair->inner];
    const Matches *matches = NULL;
    Bytes value = NULL;
    size_t place = 0;
    EACH_ITEM(at, '{') {
        int link;
        if (!(at = read_field(scanner, pair, place++, at, &link))) return NULL;
        if (!link) {
            at = skip(scanner, at);
        } else if (link - 1 != pair->first) {
            if (value) return NULL;
            value = at;
            at = matches ? read_boxed(scanner, boxes, matches, at) : skip(scanner, at);
        } else {
            Text key;
            if (matches || *at != '"' || !(at = read_string(scanner, at, &key))) return NULL;
            if (!(matches = matches_of(scanner, list, key))) return NULL;
            if (value && !read_boxed(scanner, boxes, matches, value)) return NULL;
        }
    }
    return at;
}
