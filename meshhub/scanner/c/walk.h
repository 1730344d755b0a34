/* Walks a line along the shape, and gathers its rows. NULL leaves the line to the careful parser. */

static Bytes read_container(Scanner *scanner, const Node *node, Bytes at);

INLINE Bytes read_value(Scanner *scanner, const Node *node, Bytes at) {
    if (*at == 'n' && node->presence != REQUIRED) return is_null(at) ? at + 4 : NULL;
    if (node->kind >= OBJECT) return read_container(scanner, node, at);
    Cell cell = {0};
    Fit fit;
    at = read_scalar(scanner, node, at, &cell, &fit);
    if (!RARELY(fit != FITS)) store(scanner, node, cell);
    else if (fit == IS_MASKED) scanner->masked++;
    else if (node->presence == LENIENT) scanner->mistyped++;
    else return NULL;
    return at;
}

/* Writers put keys in the same order each time, so the key that last stood at this position is tried first. */
static Bytes read_object(Scanner *scanner, const Node *node, Bytes at) {
    uint64_t seen = 0, required = index_of(scanner, node)->required;
    size_t place = 0;
    EACH_ITEM(at, '{') {
        int link;
        if (!(at = read_field(scanner, node, place++, at, &link))) return NULL;
        if (link) {
            uint64_t bit = UINT64_C(1) << (link - 1 - node->first);
            if (RARELY(seen & bit)) return NULL; /* A repeated key would have to undo the first. */
            seen |= bit;
            scanner->position = 0, scanner->key.bytes = NULL;
            at = read_value(scanner, &scanner->nodes[scanner->fields[link - 1].node], at);
        } else {
            at = skip(scanner, at);
        }
    }
    return (seen & required) == required ? at : NULL;
}

INLINE Cell whole_cell(int64_t whole) { return (Cell){.whole = whole, .rank = 1}; }
INLINE Cell text_cell(Bytes bytes, size_t length) { return (Cell){.bytes = bytes, .length = (uint32_t)length, .rank = 1}; }
INLINE Cell copy_cell(size_t of) { return (Cell){.whole = (int64_t)of, .rank = COPY}; }

INLINE void apply_preset(Scanner *scanner, const Preset *preset, size_t place) {
    Cell *cell = &scanner->cells[place];
    switch ((Source)preset->source) {
    case NODE: *cell = whole_cell(++scanner->node); break;
    case POSITION: *cell = whole_cell(scanner->position); break;
    case KEY: if (scanner->key.bytes) *cell = text_cell(scanner->key.bytes, scanner->key.length); break;
    case PIECE: *cell = whole_cell(scanner->piece); break;
    case LINE: *cell = whole_cell(scanner->line); break;
    case BYTE_OFFSET: *cell = whole_cell(scanner->offset); break;
    case BYTE_LENGTH: *cell = copy_cell(0); break;
    case ABOVE: if (scanner->handed_down[preset->which]) *cell = copy_cell(scanner->handed_down[preset->which]); break;
    case DEPTH: *cell = whole_cell(scanner->nestings[preset->which]); break;
    case TEXT_CONSTANT: *cell = text_cell(scanner->texts + preset->which, (size_t)preset->length); break;
    case WHOLE_CONSTANT: *cell = whole_cell(preset->which); break;
    case HAND_DOWN: scanner->handed_down[preset->which] = place; break;
    }
}

static Bytes run_out_of_memory(Scanner *scanner) {
    scanner->is_out_of_memory = true;
    return NULL;
}

/* Counts one more row against the `RowLimit`. The line's length is not known yet, so the bytes so far are used. */
INLINE bool is_past_row_limit(Scanner *scanner, Bytes at) {
    int64_t rows = ++scanner->object_rows;
    if (!scanner->most_rows || rows <= scanner->free_rows) return false;
    return rows > scanner->most_rows || rows > scanner->free_rows + (at - scanner->line_start) / scanner->bytes_a_row;
}

static Bytes read_row(Scanner *scanner, const Node *node, Bytes at) {
    const Node *inner = &scanner->nodes[node->inner];
    if (inner->kind == OBJECT && is_past_row_limit(scanner, at)) return NULL;
    size_t cells = scanner->cell_count, width = (size_t)scanner->tables[node->which].width;
    if (!make_room(&scanner->rows, &scanner->row_room, scanner->row_count + 1, sizeof(Row)) ||
        !make_room(&scanner->cells, &scanner->cell_room, cells + width, sizeof(Cell)))
        return run_out_of_memory(scanner);
    memset(scanner->cells + cells, 0, width * sizeof(Cell));
    scanner->cell_count += width;
    int32_t outer = scanner->row;
    size_t handed_down[MOST_HANDED_DOWN];
    memcpy(handed_down, scanner->handed_down, sizeof handed_down);
    scanner->row = (int32_t)scanner->row_count++;
    scanner->rows[scanner->row] = (Row){node->which, outer, cells};
    for (const Preset *preset = scanner->presets + node->first, *end = preset + node->count; preset < end; preset++)
        apply_preset(scanner, preset, cells + (size_t)preset->column);
    at = inner->kind == OBJECT ? read_object(scanner, inner, at) : read_value(scanner, inner, at);
    scanner->row = outer;
    memcpy(scanner->handed_down, handed_down, sizeof handed_down);
    return at;
}

static int compare_words(const void *one, const void *other) {
    return (*(const uint64_t *)one > *(const uint64_t *)other) - (*(const uint64_t *)one < *(const uint64_t *)other);
}

static Bytes read_members(Scanner *scanner, const Node *node, Bytes at) {
    size_t first = scanner->member_count, count = 0;
    EACH_ITEM(at, '{') {
        if (!(at = read_key(scanner, at, &scanner->key))) return NULL;
        if (!make_room(&scanner->member_keys, &scanner->member_room, first + count + 1, sizeof(uint64_t)))
            return run_out_of_memory(scanner);
        keep(scanner, scanner->key);
        scanner->member_keys[scanner->member_count++] = digest_of_text(scanner->key, OF_STRING);
        scanner->position = (int64_t)++count;
        at = read_value(scanner, &scanner->nodes[node->inner], at);
    }
    if (count > 1) qsort(scanner->member_keys + first, count, sizeof(uint64_t), compare_words);
    for (size_t place = first + 1; place < first + count; place++)
        if (scanner->member_keys[place] == scanner->member_keys[place - 1]) return NULL;
    scanner->member_count = first;
    return at;
}

static Bytes read_container(Scanner *scanner, const Node *node, Bytes at) {
    int64_t position = 0;
    switch (node->kind) {
    case OBJECT: return read_object(scanner, node, at);
    case ROW: return read_row(scanner, node, at);
    case MEMBERS: return read_members(scanner, node, at);
    case NESTED:
        if (++scanner->nestings[node->which] > node->amount) return NULL;
        at = read_container(scanner, &scanner->nodes[node->inner], at);
        scanner->nestings[node->which]--;
        return at;
    case PAIRS:
        EACH_ITEM(at, '[') at = read_pair(scanner, node, at);
        return at;
    default:
        if (node->amount && *at != '[') { /* a list that may be written as its only item */
            scanner->position = 1, scanner->key.bytes = NULL;
            return read_value(scanner, &scanner->nodes[node->inner], at);
        }
        EACH_ITEM(at, '[') {
            scanner->position = ++position, scanner->key.bytes = NULL;
            at = read_value(scanner, &scanner->nodes[node->inner], at);
        }
        return at;
    }
}

static Bytes read_line(Scanner *scanner, Bytes at) {
    scanner->row_count = scanner->member_count = 0, scanner->cell_count = 1;
    scanner->line_start = at, scanner->object_rows = 0;
    scanner->scratch_end = scanner->scratch;
    scanner->room = scanner->most_depth, scanner->row = -1;
    scanner->position = scanner->masked = scanner->mistyped = 0, scanner->key.bytes = NULL;
    memset(scanner->nestings, 0, sizeof scanner->nestings);
    at = read_container(scanner, scanner->nodes, at);
    return at ? past_blanks(at, scanner->is_document) : NULL;
}

typedef struct {
    long long start, size, offset, position; /* as in a `Chunk`; `start` moves on to the first line that is not taken */
    long long lines, values, masked, mistyped;
} Progress;

/* Takes lines until the text ends, one is refused, or memory runs out. A zero byte stands after the text. */
static void scan_lines(Scanner *scanner, Bytes text, Progress *progress) {
    for (Bytes end = text + progress->size; progress->start < progress->size; progress->lines++) {
        Bytes start = text + progress->start;
        Bytes at = past_blanks(start + (memcmp(start, "\xEF\xBB\xBF", 3) ? 0 : 3), scanner->is_document);
        if (at != end && *at != '\n') {
            scanner->line = progress->lines + 1;
            scanner->offset = progress->offset + progress->start;
            scanner->node = progress->position + progress->start;
            if (!(at = read_line(scanner, at)) || (at != end && *at != '\n')) return;
            scanner->cells[0] = whole_cell(at - start - (at[-1] == '\r'));
            for (Row *row = scanner->rows; row < scanner->rows + scanner->row_count; row++) {
                if (append_row(&scanner->tables[row->table], scanner->cells + row->cells, scanner->cells)) continue;
                run_out_of_memory(scanner);
                return;
            }
            progress->values++, progress->masked += scanner->masked, progress->mistyped += scanner->mistyped;
        }
        progress->start = at - text + 1;
    }
}
